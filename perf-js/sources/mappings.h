/* The "mappings" of a source map (ECMA-426): segments, each from generated to original code. */
#pragma once

#include "base/error.h"
#include "sources/text_index.h"

#define NO_INDEX (-1)

struct segment {
    struct place generated;
    struct place original;
    int32_t source; /* NO_INDEX if this code has no original */
    int32_t name;   /* or NO_INDEX */
};

/* How one map's numbers fit into those of the indexed map that it may be part of. */
struct section {
    struct place start;
    uint32_t first_source;
    uint32_t source_count;
    uint32_t first_name;
    uint32_t name_count;
};

/* Appends to an array of struct segment. */
bool mappings_decode(struct bytes text, const struct section *section, GArray *segments,
                     GError **error);

void mappings_sort(GArray *segments);

/*
 * The segment that covers a place, or NULL if it has no original. A column of -1 is unknown, and
 * has an answer only if the line begins and ends in one original line.
 */
const struct segment *mappings_find(const GArray *segments, struct place place);
