/* A function's bytecode from its first instruction to its last, whether sampled or not. */
#pragma once

#include "profile/annotation.h"

struct listing_row {
    const struct frame *frame;
    const struct annotation_row *sums; /* NULL if it has no samples */
};

/* An array of struct listing_row: the function's instructions, merged with its sampled rows. */
GArray *listing_rows(const struct profile *profile, const struct annotation *annotation);
