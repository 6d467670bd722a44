/*
 * Copies of scripts for `perf-js record`, which keeps the sampled ones and drops the rest. The
 * caller serialises all calls.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "agent/span.h"

/* Creates the spool, if a living recorder asks for one in this log folder. */
void spool_open(int folder, uint64_t log_id, uint64_t max_size);

bool spool_is_open(void);

/*
 * Copies a text to the open spool and gives its offset, or fails with errno set. Texts that are
 * not from files may take only half, so that a flood of them leaves room for later modules.
 */
bool spool_add(struct span text, bool is_from_file, uint64_t *offset);
