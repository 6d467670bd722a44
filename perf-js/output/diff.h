/* A comparison of two recordings, for people and as JSON. docs/diff.md lists the fields. */
#pragma once

#include "output/format.h"
#include "profile/comparison.h"

/* `paths` are the recordings', by side. */
void write_diff_text(const struct comparison *comparison, const char *const *paths,
                     const struct output_options *options, FILE *out);
void write_diff_json(const struct comparison *comparison, const char *const *paths, FILE *out);

/* "slower", "faster" or NULL. */
static inline const char *trend_name(enum trend trend)
{
    return trend == TREND_NONE ? NULL : trend == TREND_SLOWER ? "slower" : "faster";
}
