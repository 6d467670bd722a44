/* Logs the machine code of JavaScript functions, with its tables. It needs the log's lock. */
#pragma once

#include "v8/bytecode.h"

/* Logs code that V8 has announced for a function, unless it is only a builtin that stands in. */
void code_log_event(const struct v8_function *function, struct span instructions);
