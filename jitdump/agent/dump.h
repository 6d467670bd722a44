/*
 * Writes the process's jitdump. After the first failure it writes nothing more, so the file never
 * has a gap. The caller serialises all calls.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "agent/span.h"
#include "format/side_log.h"

#define DUMP_NAME_FORMAT "jit-%u.dump"

/* Creates the jitdump that belongs to a side log. */
void dump_open(int folder, const struct side_log_header *log, uint64_t max_size);

/* The jitdump's path from the folder; empty if there is none. */
const char *dump_path(void);
int dump_descriptor(void);

/* Why the jitdump is missing or has stopped, as an errno value; 0 if all is well. */
int dump_error(void);

/* Copies machine code. Returns the offset of the copy in the file, or 0 if it was not written. */
uint64_t dump_load(uint64_t time, uint32_t id, struct span name, uint64_t address,
                   struct span code);

void dump_move(uint64_t time, uint32_t id, uint64_t from, uint64_t to, uint64_t size);

void dump_trim(void);

/*
 * Call it before the program empties a file. If that is the jitdump, which an engine would call by
 * the same name, it is unlinked: truncating a mapped file ends in SIGBUS. This needs no lock, is
 * safe in a signal handler and keeps errno.
 */
void dump_give_way(const char *doomed);
