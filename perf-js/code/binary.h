/* The functions of a binary or of the kernel, as code. */
#pragma once

#include "code/code.h"

struct binary;

struct binary *binary_new(struct module *module, enum code_origin origin);
void binary_free(struct binary *binary);

/* Names a part of the file that has no symbol, as an engine does for its builtins. */
void binary_add_code(struct binary *binary, uint64_t file_offset, struct code *code);

/* Makes the binary do without its file, and know only the symbols that are added to it. */
void binary_ignore_file(struct binary *binary);

/* In these two, a symbol's address is its offset in the file. The name must outlive the binary. */
void binary_add_saved_symbol(struct binary *binary, const struct symbol *symbol);
GArray *binary_used_symbols(const struct binary *binary);

/* Gives the code at an offset in the file, never NULL, and the offset within that code. */
struct code *binary_find_code(struct binary *binary, uint64_t file_offset, uint64_t *code_offset);
