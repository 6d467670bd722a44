/* Follows a recording's threads as they start, get names and end. Their ids can be reused. */
#pragma once

#include "perfdata/event.h"
#include "profile/stack_builder.h"

struct live_thread {
    uint32_t pid;
    uint32_t tid;
    const char *name;
    struct thread *thread; /* NULL until the profile needs it */
    struct stack_memory memory;
};

struct thread_table;

struct thread_table *thread_table_new(struct profile *profile);
void thread_table_free(struct thread_table *table);

/* Takes note of a fork, name or exit. */
void thread_table_apply(struct thread_table *table, const struct event *event);

/* The thread that has these ids now, which becomes part of the profile. */
struct live_thread *thread_table_use(struct thread_table *table, uint32_t pid, uint32_t tid);
