/*
 * Logs the names and sizes of Ignition's opcodes. The names are those of the bytecode handlers,
 * which come in opcode order. Every function needs the log's lock.
 */
#pragma once

#include "v8/internals.h"

/* Returns false if the binary does not name its handlers. Then pass on those of V8's events. */
bool opcodes_log(const struct v8_internals *internals);

/* Takes the next handler's name, and logs the opcodes after the last. Later calls do nothing. */
void opcodes_add_handler(struct span name);

/* Says that no more handlers will come. Leaves a note if the opcodes have not been logged. */
void opcodes_give_up(void);
