/* Copies an event with all that it points to, so that it can wait for another thread. */
#pragma once

#include "perfdata/event.h"

struct event_copy {
    size_t size; /* of all of it; a multiple of its alignment */
    struct event event;
    uint8_t content[];
};

size_t event_copy_size(const struct event *event);

/* Use g_free. */
struct event_copy *event_copy_new(const struct event *event);

/* `copy` has room for event_copy_size() bytes, and must stay where it is. */
void event_copy_fill(struct event_copy *copy, const struct event *event);
