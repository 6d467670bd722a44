/* Puts changes in time order, for a log that can describe code some time after it began to run. */
#pragma once

#include "code/feed.h"

/* A queue is a GSequence of changes. Those with one time keep their order. */
GSequence *change_queue_new(void);

void change_queue_add(GSequence *queue, const struct change *change);

/* Takes the earliest change, unless there is none from `time` or before. */
bool change_queue_take(GSequence *queue, uint64_t time, struct change *change);
