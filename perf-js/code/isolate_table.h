/* Which thread runs which of a process's isolates. */
#pragma once

#include "code/feed.h"

struct isolate_table;

struct isolate_table *isolate_table_new(void);
void isolate_table_free(struct isolate_table *table);

/* Takes note of an isolate, and of the marker that follows it. */
void isolate_table_apply(struct isolate_table *table, const struct change *change);

/* The isolate's index, or -1. `tid` is as the process itself sees it. */
int isolate_table_find(const struct isolate_table *table, uint32_t tid);

/*
 * In a PID namespace the recording has other ids than the log. The marker after an isolate is in
 * both, and joins them. `own_tid` is the thread's id in the log, if that is known otherwise, or 0.
 */
void isolate_table_see_marker_thread(struct isolate_table *table, uint64_t marker_time,
                                     uint32_t tid);
int isolate_table_find_in_namespace(const struct isolate_table *table, uint32_t tid,
                                    uint32_t own_tid);
