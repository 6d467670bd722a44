/* Disjoint address ranges, each with a value that the map does not own. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct range {
    uint64_t start;
    uint64_t end;    /* exclusive */
    uint64_t origin; /* the address of the value's offset 0, which stays when a range is cut */
    void *value;
};

/* Addresses from start up to end. It is empty if `end` is 0. */
struct span {
    uint64_t start;
    uint64_t end;
};

/* What becomes of a range that is partly overlapped. */
enum overlap_policy {
    OVERLAP_CUTS,   /* the rest remains, as with mmap */
    OVERLAP_EVICTS, /* all of it goes, as with objects on a heap */
};

struct range_map;

struct range_map *range_map_new(enum overlap_policy policy);
struct range_map *range_map_copy(const struct range_map *map);
void range_map_free(struct range_map *map);

/* The range that holds `address`, valid until the map changes, or NULL. */
const struct range *range_map_find(const struct range_map *map, uint64_t address);

/* The last range that overlaps start to end, or NULL. */
const struct range *range_map_find_overlap(const struct range_map *map, uint64_t start,
                                           uint64_t end);

/* Empties start to end. Gives a span around the ranges that it took from and were marked as used.
 */
struct span range_map_clear(struct range_map *map, uint64_t start, uint64_t end);

/* Clears the range's addresses, with the same result, and adds it unless it is empty. */
struct span range_map_insert(struct range_map *map, struct range range);

/* Notes that the caller has remembered something about a range that it got from the map. */
void range_mark_used(const struct range *range);
