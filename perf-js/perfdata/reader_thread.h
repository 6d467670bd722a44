/* Reads, unpacks and orders a recording's events on another thread, while the caller uses them. */
#pragma once

#include "perfdata/perfdata.h"

struct event_visitor {
    /* May be called some time before an event is visited, to fetch memory that it will need. */
    void (*prefetch)(void *context, const struct event *event);
    void (*visit)(void *context, const struct event *event);

    /* Called now and then, unless the recording's size is unknown. */
    void (*show_progress)(void *context, unsigned percent);
    void *context;
};

/*
 * Passes each event to the visitor, on the calling thread, up to the end or a failure. Meanwhile
 * the visitor may ask `data` only for its sources, and must leave its warnings alone.
 */
bool perfdata_visit_events(struct perfdata *data, const struct event_visitor *visitor,
                           GError **error);
