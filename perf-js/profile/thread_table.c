#include "profile/thread_table.h"

#include "base/hash.h"
#include "base/text.h"

struct thread_table {
    struct profile *profile;
    GHashTable *threads; /* pid and tid to struct live_thread */
};

static void free_live_thread(gpointer data)
{
    struct live_thread *live = data;

    stack_memory_clear(&live->memory);
    g_free(live);
}

struct thread_table *thread_table_new(struct profile *profile)
{
    struct thread_table *table = g_new(struct thread_table, 1);

    table->profile = profile;
    table->threads = number_table_new(free_live_thread);
    return table;
}

void thread_table_free(struct thread_table *table)
{
    g_hash_table_unref(table->threads);
    g_free(table);
}

static struct live_thread *start_thread(struct thread_table *table, uint32_t pid, uint32_t tid,
                                        const char *name)
{
    struct live_thread *live = g_new(struct live_thread, 1);

    *live = (struct live_thread){.pid = pid, .tid = tid, .name = name};
    g_hash_table_insert(table->threads, pair_key(pid, tid), live);
    return live;
}

static struct live_thread *find_thread(struct thread_table *table, uint32_t pid, uint32_t tid)
{
    struct live_thread *live = g_hash_table_lookup(table->threads, pair_key(pid, tid));

    return live ? live : start_thread(table, pid, tid, string_intern(""));
}

static void change_state(struct thread_table *table, const struct event *event,
                         enum run_state state, struct time_window window)
{
    if (!table->profile->has_switches || !event->time)
        return;

    struct live_thread *live = thread_table_use(table, event->pid, event->tid);
    schedule_change(&live->schedule, live->thread, state, event->time, window);
}

static void rename_thread(struct thread_table *table, const struct event *event,
                          struct time_window window)
{
    struct live_thread *live = find_thread(table, event->pid, event->tid);

    live->name = text_intern(bytes_of_string(event->name.text));
    if (live->thread)
        live->thread->name = live->name;

    /* This is where the recording of a command starts. */
    if (event->name.is_exec && live->schedule.state == RUN_UNKNOWN)
        change_state(table, event, RUN_RUNNING, window);
}

static enum run_state state_after_switch(const struct event *event)
{
    if (!event->context_switch.is_out)
        return RUN_RUNNING;
    return event->context_switch.is_preempted ? RUN_WAITING : RUN_BLOCKED;
}

void thread_table_apply(struct thread_table *table, const struct event *event,
                        struct time_window window)
{
    if (event->type == EVENT_FORK && event->time) {
        const struct live_thread *parent =
            find_thread(table, event->fork.parent_pid, event->fork.parent_tid);

        start_thread(table, event->pid, event->tid, parent->name);
        change_state(table, event, RUN_WAITING, window);
    } else if (event->type == EVENT_NAME) {
        rename_thread(table, event, window);
    } else if (event->type == EVENT_SWITCH) {
        change_state(table, event, state_after_switch(event), window);
    } else if (event->type == EVENT_EXIT) {
        /* The thread itself stays: the kernel still samples it on its way out. */
        stack_memory_clear(&find_thread(table, event->pid, event->tid)->memory);
        change_state(table, event, RUN_UNKNOWN, window);
    }
}

void thread_table_finish(struct thread_table *table, uint64_t time, struct time_window window)
{
    GHashTableIter iterator;
    gpointer value = NULL;

    g_hash_table_iter_init(&iterator, table->threads);
    while (g_hash_table_iter_next(&iterator, NULL, &value)) {
        struct live_thread *live = value;

        if (live->thread)
            schedule_change(&live->schedule, live->thread, RUN_UNKNOWN, time, window);
    }
}

struct live_thread *thread_table_use(struct thread_table *table, uint32_t pid, uint32_t tid)
{
    struct live_thread *live = find_thread(table, pid, tid);

    if (!live->thread) {
        live->thread = profile_add_thread(table->profile, pid, tid);
        live->thread->name = live->name;
    }
    return live;
}
