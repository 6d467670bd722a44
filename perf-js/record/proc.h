/* A running process's threads and mappings, from /proc, as the events that the kernel would send.
 */
#pragma once

#include "base/error.h"
#include "perfdata/event.h"

/* The event lasts until the visitor returns. Its time is 0. */
typedef void (*event_callback)(void *context, struct event *event);

/* An EVENT_NAME for each thread. */
bool proc_visit_threads(uint32_t pid, event_callback visit, void *context, GError **error);

/* An EVENT_MAPPING for each executable mapping. One without a file has the path "//anon". */
bool proc_visit_mappings(uint32_t pid, event_callback visit, void *context, GError **error);

/* The nanoseconds by which a time namespace puts its CLOCK_MONOTONIC ahead of perf events'. */
int64_t proc_clock_offset(uint32_t pid);

/* Reads "START-END PERMISSIONS OFFSET DEVICE INODE PATH". The mapping points into the line. */
bool proc_parse_mapping(char *line, struct mapping_event *mapping);
