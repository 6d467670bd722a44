/* The ELF binaries that are loaded in this process, and their files. */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>

#include "agent/span.h"

/* It points into the loader's memory. One that was not found has no path and no segments. */
struct binary {
    const char *path;
    uintptr_t bias; /* from the file's addresses to the process's */
    const Elf64_Phdr *segments;
    size_t segment_count;
};

struct binary binary_of_program(void);
struct binary binary_at(const void *address);

struct span binary_segment(const struct binary *binary, const Elf64_Phdr *segment);

/* Whether a loaded binary has `address` in an executable segment. */
bool binary_has_code_at(const void *address);

/* Returns the address of a symbol that any loaded binary exports, or NULL. */
void *binary_find_export(const char *name);

/* Section headers and symbol tables are not loaded, so they come from the file. */
struct binary_file {
    int fd;
    Elf64_Ehdr header;
};

bool binary_file_open(struct binary_file *file, const struct binary *binary);
void binary_file_close(struct binary_file *file);

/* These fail unless they have read it all. */
bool binary_file_read(const struct binary_file *file, void *buffer, size_t size, uint64_t offset);
bool binary_file_section(const struct binary_file *file, size_t index, Elf64_Shdr *section);
