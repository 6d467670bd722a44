/*
 * Reads a perf.data as a stream of events in time order. It knows nothing of JavaScript.
 * Memory is bounded by two of perf's rounds, or in a file without rounds by how far out of order it
 * is. Only pipe mode without rounds is held whole.
 */
#pragma once

#include "base/error.h"
#include "perfdata/event.h"

#include <linux/perf_event.h>

/* One of the things that perf counted or sampled: what its command line calls an event. */
struct event_source {
    struct perf_event_attr attr; /* cut or zero-extended to this build's size */
    char *name;                  /* as recorded ("cpu-clock:u"), or else derived from the attr */
};

/* What the file says of itself. A string is NULL if it does not say. */
struct recording_info {
    char *command_line; /* of the recorder, joined by spaces */
    char *architecture; /* "x86_64" */
    char *kernel_release;
};

struct perfdata;

/* Opens a file, a --threads folder or "-". Recoverable damage is added to `warnings`. */
struct perfdata *perfdata_open(const char *path, struct warnings *warnings, GError **error);
void perfdata_free(struct perfdata *data);

/* Gives the next event. False means the end of the data, or a failure if `error` is set. */
bool perfdata_next(struct perfdata *data, struct event *event, GError **error);

/* These are complete once the file is open, in pipe mode too. */
size_t perfdata_source_count(const struct perfdata *data);
const struct event_source *perfdata_source(const struct perfdata *data, size_t index);
const struct recording_info *perfdata_info(const struct perfdata *data);

/* Gives the symbols that perf-js record saved, if it did. */
bool perfdata_own_symbols(const struct perfdata *data, struct bytes *symbols);

/* The sample records read so far. One that reads a group gives an event for each that counted. */
uint64_t perfdata_sample_record_count(const struct perfdata *data);

/* How much of the recording has been read, from 0 to 100. False for a pipe, which has no size. */
bool perfdata_percent_read(const struct perfdata *data, unsigned *percent);
