/* Time summed by the line of the program's own code that led to it, past the runtime's modules. */
#pragma once

#include "profile/summary.h"

/* A known cause of slowness. */
enum symptom {
    SYMPTOM_NONE,
    SYMPTOM_MEGAMORPHIC,
    SYMPTOM_DICTIONARY,
    SYMPTOM_COLLECTION,
    SYMPTOM_REGEXP,
    SYMPTOM_SYNCHRONOUS,
    SYMPTOM_COMPILING,
    SYMPTOM_COUNT,
};

struct call_site_row {
    const struct function *function;
    const char *url;
    struct source_position position;
    const struct function *callee; /* the runtime's function that the line called, or NULL */
    const char *reason;            /* of a block or a symptom, or NULL */
    enum symptom symptom;
    struct amount amount; /* for blocks, their count and nanoseconds */
};

/* Tells whether a sample counts, and may set its row's reason and symptom. */
typedef bool sample_classifier(const struct profile *profile, const struct thread *thread,
                               size_t index, struct call_site_row *row);

/* The samples that have JavaScript on the stack and that count. Largest first. */
GArray *call_sites_of_samples(const struct profile *profile, sample_classifier *classify,
                              enum summary_order order);

/* Makes one row of those that differ only in column and reason, with the first of each. */
GArray *call_sites_merge_columns(const GArray *rows);

/* The samples that are charged to the runtime's own JavaScript. Largest first. */
GArray *call_sites_of_runtime_samples(const struct profile *profile, enum summary_order order);

/* The blocks that have JavaScript on the stack. Longest first. */
GArray *call_sites_of_blocks(const struct profile *profile);

/* How long the thread was blocked outside JavaScript: an event loop or a pool waiting for work. */
uint64_t thread_idle_ns(const struct profile *profile, const struct thread *thread);
