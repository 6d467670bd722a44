/* The arrays inside V8's binary that the agent reads. Recent versions export none of them. */
#pragma once

#include <stdint.h>

#include "agent/span.h"

#define V8_OPERAND_WIDTHS 3U

/* V8's BuiltinMetadata. */
struct v8_builtin {
    const char *name;
    int kind;
    uint64_t data;
};

/* V8's Flag. */
struct v8_flag {
    int type;
    const char *name;
    void *value;
    uint64_t rest[4];
};

/* An array that was not found is empty. */
struct v8_internals {
    bool is_stripped;
    struct span builtins;       /* struct v8_builtin */
    struct span flags;          /* struct v8_flag */
    struct span bytecode_sizes; /* a row of bytes for each operand width */
};

struct v8_internals internals_find(void);

/* Returns a C string that one of those arrays points to, or an empty span if it is unreadable. */
struct span internals_string(const char *text);
