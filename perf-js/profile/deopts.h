/* The profile's deoptimisations, counted by place and reason. */
#pragma once

#include "profile/profile.h"

struct deopt_row {
    const struct milestone *first;
    uint64_t count;
};

/* Most frequent first. It points into the profile. */
GArray *deopt_rows(const struct profile *profile);

/* Whether the engine only left the code to enter or leave code compiled for a running loop. */
bool deopt_is_routine(const struct milestone *deopt);
