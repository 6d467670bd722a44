/* Time summed by the line of the program's own code that led to it, past the runtime's modules. */
#pragma once

#include "profile/summary.h"

struct call_site_row {
    const struct function *function;
    struct source_position position;
    const struct function *callee; /* the runtime's function that the line called, or NULL */
    const char *reason;            /* of a block, or NULL */
    struct amount amount;          /* for blocks, their count and nanoseconds */
};

/* The samples that are charged to the runtime's own JavaScript. Largest first. */
GArray *call_sites_of_runtime_samples(const struct profile *profile, enum summary_order order);

/* The blocks that have JavaScript on the stack. Longest first. */
GArray *call_sites_of_blocks(const struct profile *profile);

/* How long the thread was blocked outside JavaScript: an event loop or a pool waiting for work. */
uint64_t thread_idle_ns(const struct profile *profile, const struct thread *thread);
