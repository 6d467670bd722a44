/*
 * An image is one process's address space between two execs: its mapped binaries, and the code
 * that its engine generates. It is replayed: it shows the state at the time it was advanced to.
 */
#pragma once

#include "code/address_map.h"
#include "code/log_search.h"

struct image;

/* Starts empty, or with the mappings of `parent` if that is not NULL. */
struct image *image_new(uint32_t pid, const struct image *parent);
void image_free(struct image *image);

/* Sees each change as it is applied. `time` is the recording's, or 0 if it is earlier or unknown.
 */
struct change_observer {
    void (*observe)(void *context, const struct image *image, const struct change *change,
                    uint64_t time);
    void *context;
};

void image_set_observer(struct image *image, struct change_observer observer);

uint32_t image_pid(const struct image *image);

/* The map as of the time that the image was advanced to. */
struct address_map *image_addresses(const struct image *image);

/* The id in the latest marker, or 0 if the agent has not shown itself. */
uint64_t image_log_id(const struct image *image);

/* Takes ownership of the log, which is NULL if it was not found. */
void image_set_log(struct image *image, uint64_t id, struct side_log *log);

/* Relates the clocks. `time` is the recording's, or 0 if the marker is older than the recording. */
void image_see_marker(struct image *image, const struct marker *marker, uint64_t time);

/* How a feed's times relate to the recording's. */
enum feed_timing {
    TIMING_NONE,       /* so only an address that had one owner all along can be named */
    TIMING_BY_MARKERS, /* if there are any, and otherwise not at all */
    TIMING_SHARED,
};

/* Takes ownership of a feed that the engine wrote itself. It replaces any earlier one. */
void image_set_foreign_feed(struct image *image, struct feed *feed, enum feed_timing timing,
                            const char *path);

/* The file that such a feed is from, or NULL. */
const char *image_foreign_path(const struct image *image);

/* Applies all that the engine did up to `time`, on the recording's clock. */
void image_advance(struct image *image, uint64_t time);

/* The engine's details, or NULL without a log. */
const struct runtime *image_runtime(const struct image *image);

/* The agent plants a marker on each isolate's thread, which tells the thread's id in the recording.
 */
void image_see_marker_thread(struct image *image, uint32_t tid);

/* The index of the isolate that a thread runs, or -1. */
int image_isolate_index(const struct image *image, uint32_t tid);
