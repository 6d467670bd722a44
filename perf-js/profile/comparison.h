/* How two recordings differ, and which differences exceed noise. docs/diff.md gives the rule. */
#pragma once

#include "profile/pairing.h"

enum trend {
    TREND_NONE, /* within noise */
    TREND_SLOWER,
    TREND_FASTER,
};

struct difference {
    struct amount amounts[SIDE_COUNT];
    enum trend trend;
};

struct function_difference {
    struct function_pair pair;
    struct difference self;
};

struct comparison {
    const struct profile *profiles[SIDE_COUNT];
    struct difference total;
    struct difference tiers[TIER_COUNT];
    GArray *functions; /* of struct function_difference: the marked ones first, then by size */

    double drift;             /* the factor by which most hot functions changed alike; 1 if none */
    bool kernel_is_one_sided; /* only one recording has samples in the kernel */
};

/* Fails if they measure unlike things. It points into the profiles. */
struct comparison *comparison_new(const struct profile *before, const struct profile *after,
                                  GError **error);
void comparison_free(struct comparison *comparison);

static inline double weight_change(const struct amount *amounts)
{
    return (double)amounts[AFTER].weight - (double)amounts[BEFORE].weight;
}
