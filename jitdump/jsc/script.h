/*
 * Where functions are written. The engine's names do not say, so it is read from a function's
 * executable and remembered under its name. Every function needs the log's lock.
 */
#pragma once

#include "agent/records.h"

/*
 * Both are record_bytecode() and record_code() with the script added, and ":line:column" after the
 * name, as far as those are certain. The executable must be alive, or else 0.
 */
uint32_t script_record_bytecode(const struct bytecode_description *bytecode, uintptr_t executable);
uint32_t script_record_code(const struct code_description *code);
