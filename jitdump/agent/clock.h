/* The logs' clock, and the markers that relate it to a recording's clock (see side_log.h). */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)
#define CLOCK_MARKER_TRIES 3

/* CLOCK_MONOTONIC, in nanoseconds. */
uint64_t clock_now(void);

/* Sets what the markers say. Call it before planting any. */
void clock_name_markers(uint64_t log_id, const char *folder);

/*
 * Plants a marker, and again if that was too slow to be exact. Only the last one stays mapped.
 * Stores their times and returns how many there are: 0, with errno set, on failure. The caller
 * serialises calls.
 */
size_t clock_plant_markers(uint64_t times[CLOCK_MARKER_TRIES]);
