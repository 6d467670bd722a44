/*
 * A profile cut down to what a page can hold: its hottest functions, a call tree of bounded size,
 * and time in buckets. A profile below the limits loses nothing but the order within a bucket.
 */
#pragma once

#include "base/json.h"
#include "profile/summary.h"

/* The page's function that stands for all that was left out. */
#define SMALLER_FRAMES 0U

struct digest {
    const struct profile *profile;
    struct summary *summary;

    /* The page's functions, as struct function_row: the labels, and then by total. */
    GArray *rows;
    GHashTable *numbers; /* struct function to its place in `rows` */

    uint64_t bucket_ns;
    uint32_t bucket_count;
};

void digest_init(struct digest *digest, const struct profile *profile);
void digest_clear(struct digest *digest);

/* The page's number for a function, or SMALLER_FRAMES if it has none. */
uint32_t digest_number(const struct digest *digest, const struct function *function);

/* Milliseconds since the first sample; negative before it. */
double digest_time_ms(const struct digest *digest, uint64_t time);

/* These write members of the page's data, which page/data.mjs describes. */
void digest_write_samples(const struct digest *digest, struct json *json);
void digest_write_markers(const struct digest *digest, struct json *json);
void digest_write_annotations(const struct digest *digest, bool with_source, struct json *json);
