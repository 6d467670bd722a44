/* Tells what code is from the name that V8 or its binary gives it, and from the agent's facts. */
#pragma once

#include "engines/engine.h"

bool v8_describe(struct code *code, struct bytes name, struct code_info *info);
