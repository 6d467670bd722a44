/* The sums over a profile's samples that reports are made of. */
#pragma once

#include "profile/verdict.h"

/* Counts are of samples. Shares go by weight, which differs where the period varies. */
struct amount {
    uint64_t samples;
    uint64_t weight;
};

struct function_row {
    const struct function *function;
    struct amount self; /* JavaScript: charged to it. Native code: it was the innermost frame. */
    struct amount generated; /* of `self`: what was not in native code */
    struct amount total;     /* it was on the stack */
    struct amount
        tiers[TIER_COUNT]; /* of `self`: by its frame's tier, or for native code the sample's */
};

struct bytecode_row {
    const struct frame *frame;
    const struct function *function;
    struct amount self;
};

struct summary {
    struct amount all;
    struct amount tiers[TIER_COUNT];
    struct amount states[STATE_COUNT];
    uint64_t unresolved;
    uint64_t truncated;
    uint64_t caller_lost;
    uint64_t first_time;
    uint64_t last_time;

    /* Largest first. */
    GArray *functions;  /* of struct function_row */
    GArray *native;     /* of struct function_row */
    GArray *bytecodes;  /* of struct bytecode_row */
    GPtrArray *threads; /* of struct thread, by samples */
};

enum summary_order {
    ORDER_BY_SAMPLES,
    ORDER_BY_WEIGHT,
};

/* Puts the larger first. */
int compare_amounts(struct amount left, struct amount right, const enum summary_order *order);

/* It points into the profile. */
struct summary *summary_new(const struct profile *profile, enum summary_order order);
void summary_free(struct summary *summary);

/* The tier that most of a native function's own samples count in. */
enum tier function_row_tier(const struct function_row *row);

static inline void amount_add(struct amount *sum, struct amount more)
{
    sum->samples += more.samples;
    sum->weight += more.weight;
}

/* A part's share of the whole by weight. */
static inline double percentage(struct amount part, struct amount whole)
{
    return whole.weight ? 100.0 * (double)part.weight / (double)whole.weight : 0;
}
