/* Recognises the parts of V8 and Node that are in the binary: builtins, collector, compilers. */
#pragma once

#include "engines/engine.h"

/* `name` is a demangled symbol, or what V8 calls a builtin when it announces one. */
bool v8_describe_symbol(struct bytes name, struct code_info *info);
