/*
 * Logs deoptimisations. V8 tells each of its code listeners about them, but the listener behind the
 * public API ignores them, so the agent replaces that method. Both functions need the log's lock.
 */
#pragma once

#include <stdbool.h>

/* Decides whether this V8's internal ABI is known, and logs it if not. Call it once, first. */
void deopts_init(bool layout_is_known);

/* Call it before optimised code runs. The first call hooks all isolates, or logs why it cannot. */
void deopts_expect(void);
