/*
 * V8 writes a text log whenever it writes a jitdump, and to standard output if the log is not a
 * regular file. Under this name it gets a stream that passes for one and discards everything.
 */
#pragma once

#include <stdbool.h>

#include "agent/dump_tap.h"

#define LOG_SINK_PATH DUMP_TAP_FOLDER "/v8.log"

/* If this fails, V8 must not be given the name. */
bool log_sink_install(void);
