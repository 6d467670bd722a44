/* The times of files, as numbers that can be compared. */
#pragma once

#include "base/units.h"

#include <glib.h>
#include <stdint.h>
#include <time.h>

/* In microseconds since 1970. */
static inline int64_t file_time(struct timespec time)
{
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / (int64_t)NANOSECONDS_PER_MICROSECOND;
}
