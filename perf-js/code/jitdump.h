/* Reads a jitdump that an engine wrote itself. */
#pragma once

#include "code/feed.h"

/*
 * With `follow`, the engine may still be writing. `has_monotonic_times` is set to whether its
 * times are CLOCK_MONOTONIC. Damage that leaves part of the file usable is added to `warnings`.
 */
struct feed *jitdump_open(const char *path, bool follow, bool *has_monotonic_times,
                          struct warnings *warnings, GError **error);

/* Whether the header or first record of a jitdump that is yet to be read is from about `time`. */
bool jitdump_starts_near(struct feed *feed, uint64_t time);

/* Uses up a feed from jitdump_open(), and gives the file as far as its last whole record. */
struct bytes jitdump_read_to_end(struct feed *feed);

struct debug_line {
    const char *file;
    int32_t line;
    int32_t discriminator; /* JavaScript engines put the column here */
};

/* Finds the entry of a code's debug_info that covers an offset in its instructions. */
bool jitdump_find_line(struct bytes debug_info, uint64_t offset, struct debug_line *line);
