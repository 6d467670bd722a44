#include "code/isolate_table.h"

#include "base/hash.h"

/* Indices are stored plus 1, so that a missing one reads as -1. */
struct isolate_table {
    GHashTable *by_tid;
    GHashTable *by_marker_time;
    GHashTable *marker_times; /* by the recording's tid */
    gpointer unmarked;        /* the isolate whose marker is still to come */
};

struct isolate_table *isolate_table_new(void)
{
    struct isolate_table *table = g_new0(struct isolate_table, 1);

    table->by_tid = number_table_new(NULL);
    table->by_marker_time = number_table_new(NULL);
    table->marker_times = number_table_new(NULL);
    return table;
}

void isolate_table_free(struct isolate_table *table)
{
    g_hash_table_unref(table->marker_times);
    g_hash_table_unref(table->by_marker_time);
    g_hash_table_unref(table->by_tid);
    g_free(table);
}

void isolate_table_apply(struct isolate_table *table, const struct change *change)
{
    if (change->type == CHANGE_ISOLATE) {
        table->unmarked = number_key((uint64_t)change->isolate.index + 1);
        g_hash_table_insert(table->by_tid, number_key(change->isolate.tid), table->unmarked);
    } else if (table->unmarked) {
        g_hash_table_insert(table->by_marker_time, number_key(change->time), table->unmarked);
        table->unmarked = NULL;
    }
}

static int index_in(GHashTable *indices, uint64_t key)
{
    return (int)(GPOINTER_TO_SIZE(g_hash_table_lookup(indices, number_key(key))) - 1);
}

int isolate_table_find(const struct isolate_table *table, uint32_t tid)
{
    return index_in(table->by_tid, tid);
}

/* A marker that was due anyway can come just before the isolate's own, so the later one is kept. */
void isolate_table_see_marker_thread(struct isolate_table *table, uint64_t marker_time,
                                     uint32_t tid)
{
    if (isolate_table_find_in_namespace(table, tid, 0) < 0)
        g_hash_table_insert(table->marker_times, number_key(tid), number_key(marker_time));
}

int isolate_table_find_in_namespace(const struct isolate_table *table, uint32_t tid,
                                    uint32_t own_tid)
{
    if (own_tid)
        return isolate_table_find(table, own_tid);

    gpointer marker_time = g_hash_table_lookup(table->marker_times, number_key(tid));
    return marker_time ? index_in(table->by_marker_time, GPOINTER_TO_SIZE(marker_time)) : -1;
}
