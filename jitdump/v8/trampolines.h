/*
 * All interpreted functions share one entry trampoline, so a walk of frame pointers cannot tell
 * them apart. V8's flag --interpreted-frames-native-stack gives each a copy of its own.
 */
#pragma once

#include "v8/internals.h"

/*
 * Turns the flag on, and keeps the hash of the flags by which V8 accepts code caches. Returns NULL,
 * or why it did not, as a static clause. Call it before there is a second isolate.
 */
const char *trampolines_enable(const struct v8_internals *internals);
