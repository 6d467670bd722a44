/* Likely causes of slowness, each with its measured cost. docs/findings.md gives the thresholds. */
#pragma once

#include "profile/summary.h"

struct finding {
    const char *kind; /* such as "megamorphic" */
    struct amount cost;
    const struct function *function;
    const char *url;
    struct source_position position;
    const char *explanation; /* one sentence; interned */
};

/* Costliest first. It points into the profile. */
GArray *findings_of(const struct profile *profile, const struct summary *summary);
