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

    return live ? live : start_thread(table, pid, tid, g_intern_static_string(""));
}

void thread_table_apply(struct thread_table *table, const struct event *event)
{
    if (event->type == EVENT_FORK && event->time) {
        const struct live_thread *parent =
            find_thread(table, event->fork.parent_pid, event->fork.parent_tid);

        start_thread(table, event->pid, event->tid, parent->name);
    } else if (event->type == EVENT_NAME) {
        struct live_thread *live = find_thread(table, event->pid, event->tid);

        live->name = text_intern(bytes_of_string(event->name.text));
        if (live->thread)
            live->thread->name = live->name;
    } else if (event->type == EVENT_EXIT) {
        /* The thread itself stays: the kernel still samples it on its way out. */
        stack_memory_clear(&find_thread(table, event->pid, event->tid)->memory);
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
