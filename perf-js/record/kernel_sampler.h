/* Samples through the kernel's perf events. */
#pragma once

#include "record/kernel_events.h"
#include "record/sampler.h"

/* A running process's threads and mappings come first, with time 0. */
struct sampler *kernel_sampler_new(const struct kernel_request *request, struct warnings *warnings,
                                   GError **error);
