/* Logs the machine code of JavaScript functions, with its tables. */
#pragma once

#include "v8/bytecode.h"

/* Whether V8's name for a function's code says that it is from Maglev or TurboFan. */
bool code_is_optimized(struct span name);

/* The rest needs the log's lock. */

/* Logs code that V8 has announced for a function, unless it is only a builtin that stands in. */
void code_log_event(const struct v8_function *function, struct span instructions);

/*
 * Logs the function's own entry trampoline, if it has one. Call it when V8 announces the bytecode.
 * The trampoline's own event comes too early to refer to that, and for functions from a code cache
 * some versions give it the wrong line and column.
 */
void code_log_trampoline(const struct v8_function *function, uint32_t bytecode);
