/* What JavaScriptCore's code is, from its name. engine.h says what the function promises. */
#pragma once

#include "engines/engine.h"

bool jsc_describe(struct code *code, struct bytes name, struct code_info *info);
