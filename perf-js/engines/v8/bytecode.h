/* A function's Ignition bytecode, split into instructions. */
#pragma once

#include "code/code.h"

struct v8_instruction {
    int32_t offset;     /* of its width prefix, if it has one */
    int32_t loop_start; /* for a JumpLoop, the offset that it jumps back to; otherwise -1 */
    const char *opcode; /* interned */
};

struct v8_bytecode {
    GArray *instructions; /* empty if the opcodes' sizes are unknown or do not fit */
    GArray *positions;    /* of v8_position */
    GHashTable *located;  /* what locate.c has found for a source position; NULL until then */
};

/* A damaged log may give V8's code another engine's bytecode, which has other tables. */
bool v8_owns(struct code *bytecode);

/* Decodes on first use. The code owns the result, which is empty unless it is V8's. */
struct v8_bytecode *v8_bytecode_of(struct code *code);

/* The instruction that holds `offset`, or NULL. Instructions are adjacent in memory. */
const struct v8_instruction *v8_instruction_at(struct code *code, int64_t offset);

/* The name of the opcode at `offset`, past any prefix, or NULL. It needs no sizes. */
const char *v8_opcode_at(const struct code *code, int64_t offset);

/* Whether the opcode only moves a register or loads a constant, which optimised code leaves out. */
bool v8_opcode_is_move(const char *opcode);
