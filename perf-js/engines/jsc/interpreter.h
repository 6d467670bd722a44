/* Finds the bytecode that an LLInt frame is running. engine.h says what the function promises. */
#pragma once

#include "engines/engine.h"

uint64_t jsc_find_bytecode(const struct interpreted_frame *frame);
