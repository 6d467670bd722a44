/* Tells which function of one recording is which of another, across edits and folders. */
#pragma once

#include "profile/summary.h"

enum side {
    BEFORE,
    AFTER,
    SIDE_COUNT,
};

/* On a side where it was not sampled, the row is all zeros. */
struct function_pair {
    struct function_row rows[SIDE_COUNT];
};

/* Each JavaScript function is in one function_pair. docs/diff.md gives the rules. */
GArray *pair_functions(const struct summary *before, const struct summary *after);
