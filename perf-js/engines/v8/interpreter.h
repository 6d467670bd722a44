/* Finds the bytecode that an Ignition frame is running. */
#pragma once

#include "engines/engine.h"

uint64_t v8_find_bytecode(const struct interpreted_frame *frame);

/* Sparkplug's frames are laid out like Ignition's, so they too tell their function. */
uint64_t v8_find_frame_owner(const struct interpreted_frame *frame, struct code *borrower);
