/* Finds the bytecode that an Ignition frame is running. */
#pragma once

#include "engines/engine.h"

uint64_t v8_find_bytecode(const struct interpreted_frame *frame);
