/*
 * Sorts records by time without moving them. A recording is made of long runs that are already in
 * order, one for each time perf emptied a ring, so a heap merges runs rather than single records.
 * Records of equal time keep the order in which they were pushed.
 */
#pragma once

#include "perfdata/chunk.h"
#include "perfdata/sources.h"

struct run_queue;

/* `sources` must outlive the queue, and know the source of every record pushed. */
struct run_queue *run_queue_new(const struct sources *sources);
void run_queue_free(struct run_queue *queue);

/* Keeps a reference to the chunk. */
void run_queue_push(struct run_queue *queue, const struct record *record, uint64_t time,
                    struct chunk *chunk);

/* Takes the earliest record unless it is later than `limit`. It lasts until the next pop. */
bool run_queue_pop(struct run_queue *queue, uint64_t limit, struct record *record);

/* The memory that the queue takes, apart from the chunks. */
size_t run_queue_overhead(const struct run_queue *queue);
