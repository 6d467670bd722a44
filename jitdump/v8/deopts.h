/*
 * Logs deoptimisations. V8 tells each of its code listeners about them, but the listener behind the
 * public API ignores them, so the agent replaces that method.
 */
#pragma once

#include <stdbool.h>

/* Logs it if this V8's internal ABI is not known. Call it first, with the log's lock. */
void deopts_init(bool layout_is_known);

/*
 * Call it before optimised code runs. The first call hooks all isolates, or logs that it cannot.
 * Do not hold the log's lock: this waits for the dynamic linker, and so for any addon that another
 * thread is loading, whose constructors may cause events.
 */
void deopts_expect(void);
