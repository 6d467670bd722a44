/* What JavaScriptCore's native functions are for, in a binary that has their symbols. */
#pragma once

#include "engines/engine.h"

/* Fills in `info` if the demangled name is the engine's. */
bool jsc_describe_symbol(struct bytes name, struct code_info *info);
