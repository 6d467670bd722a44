/* V8's source position tables, which lead from an offset in code to an offset in a script. */
#pragma once

#include "code/code.h"

#define V8_FUNCTION_ENTRY (-1) /* the code offset of a function's own position */
#define V8_NOT_INLINED (-1)

struct v8_position {
    int32_t code_offset;
    int32_t script_offset; /* negative if there is none */
    int32_t inlining_id;
};

/* Unpacks a position as V8 stores it. */
struct v8_position v8_position_unpack(uint64_t packed);

/* The code's table as v8_position, by code offset. It is empty if it is missing or malformed. */
GArray *v8_positions_decode(const struct code *code);

/* The last entry at or before `code_offset`, or NULL. */
const struct v8_position *v8_positions_find(const GArray *positions, int64_t code_offset);

/* The script offset at which the function with this bytecode starts, or -1. */
int32_t v8_function_start(const struct code *bytecode);
