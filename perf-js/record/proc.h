/* A running process's threads and mappings, from /proc, as the events that the kernel would send.
 */
#pragma once

#include "base/error.h"
#include "perfdata/event.h"

/* The event lasts until the visitor returns. Its time is 0. */
typedef void (*event_visitor)(void *context, struct event *event);

/* An EVENT_NAME for each thread. */
bool proc_visit_threads(uint32_t pid, event_visitor visit, void *context, GError **error);

/* An EVENT_MAPPING for each executable mapping. One without a file has the path "//anon". */
bool proc_visit_mappings(uint32_t pid, event_visitor visit, void *context, GError **error);
