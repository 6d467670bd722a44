/* The functions of a binary or of the kernel, as code. */
#pragma once

#include "code/code.h"

struct binary;

struct binary *binary_new(struct module *module, enum code_origin origin);
void binary_free(struct binary *binary);

/* Names a part of the file that has no symbol, as an engine does for its builtins. */
void binary_add_code(struct binary *binary, uint64_t file_offset, struct code *code);

/* Gives the code at an offset in the file, never NULL, and the offset within that code. */
struct code *binary_find_code(struct binary *binary, uint64_t file_offset, uint64_t *code_offset);
