/* One function's annotation, for a terminal. */
#pragma once

#include "profile/annotation.h"

#include <stdio.h>

struct annotate_options {
    size_t width;
    bool shows_all; /* nothing is folded */
    bool has_colour;
};

void write_annotation(const struct profile *profile, const struct summary *summary,
                      const struct annotation *annotation, struct annotate_options options,
                      FILE *out);

/* Lists some function_rows, each with the words that choose it. */
void write_candidates(const GPtrArray *rows, FILE *out);
