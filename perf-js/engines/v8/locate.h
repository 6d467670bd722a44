/* From an offset in a function's code, in any tier, to its bytecode, line and inlined frames. */
#pragma once

#include "engines/engine.h"

void v8_locate(struct code *code, int64_t offset, GArray *locations);
void v8_locate_deopt(struct code *code, uint64_t position, GArray *locations);
void v8_list_bytecode(struct code *bytecode, GArray *locations);
