/* Relates an engine's clock to the recording's, by the agent's markers or because they are one. */
#pragma once

#include "code/feed.h"

#define CLOCK_READINGS 4

/* Starts zeroed. */
struct engine_clock {
    bool is_related;
    uint64_t offset;      /* the recording's clock minus the engine's, modulo 2^64 */
    uint64_t marker_time; /* of the latest marker, on the engine's clock */
    uint64_t history_end; /* changes up to this time are older than the recording */

    struct {
        uint64_t marker_time;
        uint64_t offset;
    } readings[CLOCK_READINGS];
    size_t reading_count;
};

/*
 * Takes a marker's low bits. `near` is a time of the engine's that is not long after the marker's.
 * `time` is the recording's, or 0 if the marker is older than the recording.
 */
void engine_clock_see_marker(struct engine_clock *clock, uint64_t low_bits, uint64_t near,
                             uint64_t time);

/* Whether a change has happened by `time`, which is on the recording's clock. */
bool engine_clock_is_due(const struct engine_clock *clock, const struct change *change,
                         uint64_t time);
