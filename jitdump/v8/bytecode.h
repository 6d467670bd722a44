/*
 * Logs V8's bytecode: when V8 announces it, and when machine code refers to bytecode that the log
 * lacks, such as that of Node's startup snapshot. Every function needs the log's lock.
 */
#pragma once

#include "v8/heap.h"
#include "v8/script.h"

/* A function that an event is about, or that was inlined into it. */
struct v8_function {
    uint32_t isolate;
    tagged shared; /* its SharedFunctionInfo, or 0 */
    struct logged_script script;
    struct span name; /* empty if it was inlined */
};

/* Logs bytecode that V8 has announced, and returns its id. */
uint32_t bytecode_log_event(const struct v8_function *function, struct span bytes);

/* Returns the id of the function's bytecode, or 0 if it has none, and logs it if need be. */
uint32_t bytecode_log_function(const struct v8_function *function);
