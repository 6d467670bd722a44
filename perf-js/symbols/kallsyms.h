/*
 * The running kernel's symbols. The kernel takes tens of milliseconds to print them all, so they
 * are read only as far as the addresses that are asked for.
 */
#pragma once

#include "symbols/module.h"

#define KALLSYMS_PATH "/proc/kallsyms"

struct kallsyms;

/* `path` is a file in the format of KALLSYMS_PATH. Fails if it hides the addresses. */
struct kallsyms *kallsyms_open(const char *path, GError **error);
void kallsyms_close(struct kallsyms *kallsyms);

/* Goes on reading in another thread. The next lookup waits for it. */
void kallsyms_read_ahead(struct kallsyms *kallsyms);

/* The address of "_text" or "_stext", by which a recording says where the kernel was, or 0. */
uint64_t kallsyms_address_of(struct kallsyms *kallsyms, const char *name);

/* Finds a function of the kernel itself. */
bool kallsyms_find(struct kallsyms *kallsyms, uint64_t address, struct symbol *symbol);

/* Finds a function of a loadable module or a BPF program. These move with every boot. */
bool kallsyms_find_loaded(struct kallsyms *kallsyms, uint64_t address, struct symbol *symbol);
