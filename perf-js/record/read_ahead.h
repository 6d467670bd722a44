/*
 * Empties a sampler from a thread that does nothing else. Unwinding can stall for long, to load
 * symbols or replay an old process's log, and a small ring holds only a few milliseconds.
 */
#pragma once

#include "record/sampler.h"

/*
 * Takes ownership of `source`, whose wait() must be safe to run beside its other functions.
 * Reading ahead ends for good when sampling is turned off.
 */
struct sampler *read_ahead_new(struct sampler *source, GError **error);
