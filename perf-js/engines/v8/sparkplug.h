/* Sparkplug code: a prologue, then a fixed piece of machine code for each bytecode. */
#pragma once

#include "code/code.h"

/*
 * The offset of the bytecode at an offset in the machine code, BYTECODE_OFFSET_ENTRY in the
 * prologue, or BYTECODE_OFFSET_UNKNOWN. The code must have its bytecode.
 */
int32_t sparkplug_bytecode_offset(struct code *code, int64_t offset);
