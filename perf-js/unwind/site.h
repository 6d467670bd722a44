/*
 * A site is an offset in a piece of code: what an address means at a time. Each exists once.
 *
 * A large report spends most of its time waiting for memory. So all that later stages work out
 * about a site is kept in it, in one cache line.
 */
#pragma once

#include "base/x86_64.h"
#include "engines/engine.h"
#include "unwind/frame_rule.h"

#include <stdalign.h>

struct site {
    alignas(CACHE_LINE_SIZE) struct code *code;
    int64_t offset;
    const struct code_info *info;
    uint8_t role; /* that of `info` */

    /* From site_rule(): for the innermost frame, and for a caller. */
    bool has_rule[2];
    struct frame_rule rules[2];

    /* From profile/site_frames; zero until then. */
    uint32_t sightings : 8;
    uint32_t frame_count : 24;
    uint32_t frames; /* the only frame, or else where the list starts */

    uint32_t number; /* the table's own */
};

_Static_assert(sizeof(struct site) == CACHE_LINE_SIZE, "a site takes one cache line");

struct site_table;

struct site_table *site_table_new(void);
void site_table_free(struct site_table *table);

/* The site at `address` in the image as it is now, or NULL. The table owns it. */
struct site *site_table_find(struct site_table *table, struct image *image, uint64_t address);

/* Starts fetching what a later search for `address` is likely to need. It changes nothing. */
void site_table_prefetch(const struct site_table *table, uint64_t address);
