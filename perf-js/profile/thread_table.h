/* Follows a recording's threads as they start, get names and end. Their ids can be reused. */
#pragma once

#include "perfdata/event.h"
#include "profile/schedule.h"
#include "profile/stack_builder.h"

struct live_thread {
    uint32_t pid;
    uint32_t tid;
    const char *name;
    struct thread *thread; /* NULL until the profile needs it */
    struct stack_memory memory;
    struct schedule schedule;
};

struct thread_table;

struct thread_table *thread_table_new(struct profile *profile);
void thread_table_free(struct thread_table *table);

/* Takes note of a fork, name, context switch or exit. */
void thread_table_apply(struct thread_table *table, const struct event *event,
                        struct time_window window);

/* Ends the state of each thread that is still there. */
void thread_table_finish(struct thread_table *table, uint64_t time, struct time_window window);

/* The thread that has these ids now, which becomes part of the profile. */
struct live_thread *thread_table_use(struct thread_table *table, uint32_t pid, uint32_t tid);
