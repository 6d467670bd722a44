/* Samples without perf events: the agent's per-thread CPU timers send them through shared memory.
 */
#pragma once

#include "record/sampler.h"

/*
 * Sampling starts out on or off as `is_on` says. The variable that turns the agent's timers on is
 * added to `environment`, a GLib environment list for the command.
 */
struct sampler *timer_sampler_new(unsigned frequency, bool is_on, char ***environment,
                                  struct warnings *warnings, GError **error);
