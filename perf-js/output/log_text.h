/* The report for a log that has no samples to go with it. */
#pragma once

#include "profile/log_summary.h"

#include <stdio.h>

void write_log_text(const char *path, const struct log_summary *summary, size_t width, FILE *out);
