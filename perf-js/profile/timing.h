/* How punctual a thread's samples were, and how long they took. */
#pragma once

#include <stdint.h>

/* Of some durations, in nanoseconds. It starts zeroed; a count of 0 means not measured. */
struct spread {
    uint64_t count;
    uint64_t min;
    uint64_t max;
    uint64_t sum;
};

static inline void spread_add(struct spread *spread, uint64_t duration)
{
    if (!spread->count || duration < spread->min)
        spread->min = duration;
    if (duration > spread->max)
        spread->max = duration;

    spread->count++;
    spread->sum += duration;
}

static inline uint64_t spread_average(const struct spread *spread)
{
    return spread->count ? spread->sum / spread->count : 0;
}
