/*
 * The symbols that a recording's samples fell in, kept in the recording so that it needs no binary.
 *
 * For each binary: its key and a NUL, a 32-bit count, and that many symbols. A symbol is its 64-bit
 * offset in the file (for the kernel, its address), its 64-bit size, its mangled name and a NUL.
 */
#pragma once

#include "code/binary.h"
#include "perfdata/event.h"

/* Identifies the mapped file within one recording. Use g_free. */
char *saved_symbols_key(const struct mapping_event *mapping);

/* Appends the functions that have been looked up in `binary`, if there are any. */
void saved_symbols_append(GByteArray *out, const char *key, const struct binary *binary);

struct saved_symbols;

/* The bytes must outlive the result and the binaries that it fills. Damage ends the reading. */
struct saved_symbols *saved_symbols_read(struct bytes bytes, struct warnings *warnings);
void saved_symbols_free(struct saved_symbols *saved);

/* Gives a new binary the symbols that were saved under `key`, and no others. */
void saved_symbols_fill(const struct saved_symbols *saved, const char *key, struct binary *binary);
