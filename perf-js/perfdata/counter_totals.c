#include "perfdata/counter_totals.h"

#include "base/hash.h"

struct counter {
    uint64_t id;
    uint32_t tid;
    uint64_t total;
};

static guint counter_hash(const void *pointer)
{
    const struct counter *counter = pointer;

    return hash_finish(hash_add(hash_add(0, counter->id), counter->tid));
}

static gboolean counter_equal(const void *left, const void *right)
{
    const struct counter *a = left;
    const struct counter *b = right;

    return a->id == b->id && a->tid == b->tid;
}

GHashTable *counter_totals_new(void)
{
    return g_hash_table_new_full(counter_hash, counter_equal, g_free, NULL);
}

uint64_t counter_totals_advance(GHashTable *totals, uint64_t id, uint32_t tid, uint64_t total)
{
    struct counter key = {.id = id, .tid = tid};
    struct counter *counter = g_hash_table_lookup(totals, &key);

    if (!counter) {
        counter = g_memdup2(&key, sizeof key);
        g_hash_table_add(totals, counter);
    }

    /* A total falls only when a new thread, counting from 0, has an old one's tid. */
    uint64_t growth = total >= counter->total ? total - counter->total : total;
    counter->total = total;
    return growth;
}
