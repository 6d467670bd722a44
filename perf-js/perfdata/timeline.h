/* Merges the records of a recording's files into time order, reading no further than it must. */
#pragma once

#include "perfdata/record_stream.h"
#include "perfdata/sources.h"

/* Sees each record that is not an event as soon as it is read. False means that it is corrupt. */
typedef bool (*record_observer)(void *context, const struct record *record);

struct timeline;

struct timeline *timeline_new(const struct sources *sources, record_observer observer,
                              void *context, struct warnings *warnings);
void timeline_free(struct timeline *timeline);

/* Adds a file, before any is read. */
void timeline_add(struct timeline *timeline, const struct record_range *range);

/* Reads up to the first sample, by when a recording in pipe mode has described itself. */
bool timeline_read_preamble(struct timeline *timeline, GError **error);

/*
 * Gives the next event record or deferred call chain, which lasts until the next call. False means
 * the end, or a failure if `error` is set.
 */
bool timeline_next(struct timeline *timeline, struct record *record, GError **error);

/*
 * Shows the observer some more records. False means that there are none, that too many are already
 * waiting their turn, or a failure if `error` is set.
 */
bool timeline_look_ahead(struct timeline *timeline, GError **error);
