/* Reads a perf-PID.map: lines of "START SIZE NAME", with hexadecimal numbers and no times. */
#pragma once

#include "code/feed.h"

/* Lines of any other form are skipped. */
struct feed *perf_map_open(const char *path, GError **error);
