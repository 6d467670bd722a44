/* Which program the agent is in. Other users of the JavaScriptCore library count as none. */
#pragma once

#include "agent/span.h"

enum jsc_host {
    JSC_HOST_NONE,
    JSC_HOST_BUN,
    JSC_HOST_SHELL, /* jsc */
};

/* It may be called before the agent's constructors have run. */
enum jsc_host jsc_host(void);

/* The engine's binary, in a process that has a host. */
struct jsc_binary {
    struct span constants;
    struct span instructions;
    struct span relocated;  /* data that holds pointers; it may be empty */
    struct span opcode_map; /* Bun's table of the interpreter's labels; it may be empty */
};

const struct jsc_binary *jsc_binary(void);

/* Finds a string, or a longer one that ends in it, among the binary's constants. It is for the
 * thread that starts the engine. */
const char *jsc_find_string(const char *text);
