/* Reads which functions were inlined into optimised code. It needs the log's lock. */
#pragma once

#include "format/side_log.h"
#include "v8/heap.h"

/*
 * Logs the bytecode of each function in Maglev or TurboFan code, if need be. Returns an array of
 * side_inlining, which the caller frees even if it is empty.
 */
struct span inlining_log(enum side_code_kind kind, tagged code, uint32_t isolate,
                         uint32_t own_bytecode);
