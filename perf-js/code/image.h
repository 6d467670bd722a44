/*
 * An image is one process's address space between two execs: its mapped binaries, and the code
 * that its engine generates. It is replayed: it shows the state at the time it was advanced to.
 */
#pragma once

#include "code/binary.h"
#include "code/log_search.h"
#include "perfdata/event.h"

struct image;

/* Starts empty, or with the binaries of `parent` if that is not NULL. */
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

/* `binary` is NULL for memory that holds none. */
void image_map(struct image *image, const struct mapping_event *mapping, struct binary *binary);

/* Whether the address was ever mapped as executable. */
bool image_is_executable(const struct image *image, uint64_t address);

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

/* Whether an address was looked up that had several owners, with no time to choose by. */
bool image_met_ambiguity(const struct image *image);

/* Applies all that the engine did up to `time`, on the recording's clock. */
void image_advance(struct image *image, uint64_t time);

/* The code at `address`, or NULL, and the offset in it, which can be negative for bytecode. */
struct code *image_find_code(struct image *image, uint64_t address, int64_t *offset);

/* Where `code` starts now, or 0 if it is gone. */
uint64_t image_code_address(const struct image *image, const struct code *code);

/* It changes whenever a result of image_find_code(), other than NULL, may have changed. */
uint32_t image_epoch(const struct image *image);

/* The same for one address, for which it changes far less often. No two images share an epoch. */
uint32_t image_epoch_at(const struct image *image, uint64_t address);

/* The engine's details, or NULL without a log. */
const struct runtime *image_runtime(const struct image *image);

/* The agent plants a marker on each isolate's thread, which tells the thread's id in the recording.
 */
void image_see_marker_thread(struct image *image, uint32_t tid);

/* The index of the isolate that a thread runs, or -1. */
int image_isolate_index(const struct image *image, uint32_t tid);
