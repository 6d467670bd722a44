/* Turns the running totals that samples read (perf's :S) into the amount since the last sample. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Free it with g_hash_table_unref(). */
GHashTable *counter_totals_new(void);

/* Stores a new total and gives its growth. `tid` is 0 unless each thread counts for itself. */
uint64_t counter_totals_advance(GHashTable *totals, uint64_t id, uint32_t tid, uint64_t total);
