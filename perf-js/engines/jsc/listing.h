/* Bytecode offsets and opcodes, from what the agent read in the engine's listings. */
#pragma once

#include "engines/engine.h"

/*
 * The opcode, without "op_", of the instruction that starts at `offset` in a CodeBlock's bytecode.
 * NULL if none starts there. jsc_bytecode_address() in format/jsc_listing.h leads to that code.
 */
const char *jsc_opcode_at(struct code *bytecode, int64_t offset);

/* The engine's locate() and list_bytecode(). They use the `tables` of a bytecode's code_info. */
void jsc_locate(struct code *code, int64_t offset, GArray *locations);
void jsc_list_bytecode(struct code *bytecode, GArray *locations);
