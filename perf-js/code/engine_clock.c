#include "code/engine_clock.h"

#include "base/units.h"

/*
 * The clocks are related to within some microseconds, and new code can run at once. Applying
 * changes this much early is safe: the code that they replace died a whole collection before.
 */
#define LOOKAHEAD (100 * NANOSECONDS_PER_MICROSECOND)

/* How much older than `near` a marker may be. */
#define MARKER_DISORDER (3600 * NANOSECONDS_PER_SECOND)

/* The clocks drift apart by less than one part in this many: NTP slews by half of that at most. */
#define DRIFT_DIVISOR 1000

/*
 * The agent reads its clock before the kernel reads the recording's, so an offset is too large by
 * however long the thread was held up in between. The smallest recent one is the best.
 */
static uint64_t best_offset(const struct engine_clock *clock, uint64_t latest)
{
    uint64_t best = latest;

    for (size_t i = 0; i < MIN(clock->reading_count, CLOCK_READINGS); i++) {
        uint64_t then = clock->readings[i].marker_time;
        uint64_t age = clock->marker_time - MIN(clock->marker_time, then);
        uint64_t bound = clock->readings[i].offset + age / DRIFT_DIVISOR;

        if ((int64_t)(bound - best) < 0)
            best = bound;
    }
    return best;
}

void engine_clock_see_marker(struct engine_clock *clock, uint64_t low_bits, uint64_t near,
                             uint64_t time)
{
    uint64_t earlier = near - MIN(near, MARKER_DISORDER);

    clock->marker_time = earlier + ((low_bits - earlier) & CLOCK_MARKER_TIME_MASK);
    if (!time) {
        clock->history_end = clock->marker_time;
        return;
    }

    uint64_t offset = time - clock->marker_time;
    size_t slot = clock->reading_count % CLOCK_READINGS;

    clock->offset = best_offset(clock, offset);
    clock->is_related = true;
    clock->readings[slot].marker_time = clock->marker_time;
    clock->readings[slot].offset = offset;
    clock->reading_count++;
}

bool engine_clock_is_due(const struct engine_clock *clock, const struct change *change,
                         uint64_t time)
{
    if (clock->is_related)
        return change->time <= time - clock->offset + LOOKAHEAD;

    /* A log can stop without a marker. */
    if (change->type == CHANGE_STOP)
        return true;

    /* The recording would have shown a newer marker, so that one is still to come. */
    if (change->type == CHANGE_MARKER)
        return change->time <= clock->marker_time;
    return change->time <= clock->marker_time + CLOCK_MARKER_INTERVAL;
}
