/*
 * Follows the processes that write to a sample ring, and makes the events that the kernel would
 * have sent about them: execs, thread names and mappings.
 */
#pragma once

#include "format/sample_ring.h"
#include "record/proc.h"

struct ring_processes;

struct ring_processes *ring_processes_new(event_callback emit, void *context);
void ring_processes_free(struct ring_processes *processes);

/* Emits, at `time`, whatever must be known before the message and has not been emitted yet. */
void ring_processes_explain(struct ring_processes *processes, const struct ring_message *message,
                            uint64_t time);

/* Forgets processes that have ended. All messages up to `time` must have been explained. */
void ring_processes_prune(struct ring_processes *processes, uint64_t time);
