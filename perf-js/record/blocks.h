/* Tells why threads block, from the scheduler's and the system calls' tracepoints. */
#pragma once

#include "base/error.h"
#include "perfdata/event.h"

/* For sched_switch: the states that blocks_explain() accepts. */
#define BLOCKS_FILTER "prev_state & 143"

#define BLOCKS_PRIVILEGE_HINT                                                                      \
    "Run as root (in a container, with --cap-add SYS_ADMIN), or allow tracepoints with "           \
    "kernel.perf_event_paranoid=-1 and a readable /sys/kernel/tracing"

struct blocks;

/* Fails if the tracepoints' formats cannot be read. */
struct blocks *blocks_new(GError **error);
void blocks_free(struct blocks *blocks);

/* The tracepoints' numbers, for an attr's config. */
uint64_t blocks_switch_tracepoint(const struct blocks *blocks);
uint64_t blocks_call_tracepoint(const struct blocks *blocks);

/* Takes note of a sample of the second. */
void blocks_see_call(struct blocks *blocks, const struct event *event);
void blocks_forget_thread(struct blocks *blocks, uint32_t tid);

/* Makes a sample of the first a SOURCE_OFF_CPU sample. False if the thread did not block. */
bool blocks_explain(const struct blocks *blocks, struct event *event);
