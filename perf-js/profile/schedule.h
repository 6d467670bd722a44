/* Splits a thread's time by its context switches: running, waiting for a CPU, or blocked. */
#pragma once

#include "perfdata/event.h"
#include "profile/filter.h"
#include "profile/profile.h"

enum run_state {
    RUN_UNKNOWN,
    RUN_RUNNING,
    RUN_WAITING,
    RUN_BLOCKED,
};

/* Starts zeroed. */
struct schedule {
    enum run_state state;
    uint64_t since;
    uint64_t off_since_sample; /* nanoseconds off the CPU */
    bool has_open_block;       /* the thread's last block still lacks its duration */
};

/* Ends the current state at `time` and adds it to the thread's sums. */
void schedule_change(struct schedule *schedule, struct thread *thread, enum run_state state,
                     uint64_t time, struct time_window window);

/* Notes the stack with which the thread is about to block. */
void schedule_add_block(struct schedule *schedule, struct thread *thread, uint32_t stack,
                        const struct sample_event *sample);

/* The microseconds off the CPU since this was last asked. */
uint32_t schedule_take_idle(struct schedule *schedule);

/* For a recording without context switches: takes idle time from the gaps between samples. */
void schedule_infer_idle(struct thread *thread, uint64_t interval_ns);
