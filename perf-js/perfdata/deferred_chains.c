#include "perfdata/deferred_chains.h"

#include "base/hash.h"

#include <glib.h>

/* The deferred unwinder ignores sample_max_stack. It fills one page, less a two-word header. */
#define MAX_DEFERRED_ENTRIES 510

/* Real recordings hold a few kilobytes for each thread, and for each record that is waiting. */
#define MAX_HELD_SIZE (1 << 30)
#define CHAIN_OVERHEAD 128

struct deferred_chains {
    GHashTable *by_cookie; /* of GBytes */
    /* A sample can come just after its chain, so each thread's last chain is kept. */
    GHashTable *last_cookie_by_tid;
    size_t held_size;
};

struct deferred_chains *deferred_chains_new(void)
{
    struct deferred_chains *chains = g_new0(struct deferred_chains, 1);

    chains->by_cookie = number_table_new((GDestroyNotify)g_bytes_unref);
    chains->last_cookie_by_tid = number_table_new(NULL);
    return chains;
}

void deferred_chains_free(struct deferred_chains *chains)
{
    g_hash_table_unref(chains->by_cookie);
    g_hash_table_unref(chains->last_cookie_by_tid);
    g_free(chains);
}

bool deferred_chains_add(struct deferred_chains *chains, const struct record *record)
{
    struct reader reader = reader_of(record->body);
    void *cookie = number_key(reader_u64(&reader));
    struct bytes chain = reader_array(&reader, reader_u64(&reader), sizeof(uint64_t));

    if (reader.failed || chains->held_size > MAX_HELD_SIZE)
        return false;

    if (bytes_u64(chain, 0) == (uint64_t)PERF_CONTEXT_USER)
        chain = bytes_slice(chain, sizeof(uint64_t), chain.size - sizeof(uint64_t));

    /* Each event that asked gets a record of the same chain, and the first may be in use. */
    if (g_hash_table_contains(chains->by_cookie, cookie))
        return true;

    g_hash_table_insert(chains->by_cookie, cookie, g_bytes_new(chain.data, chain.size));
    chains->held_size += chain.size + CHAIN_OVERHEAD;
    return true;
}

bool deferred_chains_join(const struct deferred_chains *chains, uint64_t cookie,
                          struct sample_event *sample)
{
    GBytes *chain = g_hash_table_lookup(chains->by_cookie, number_key(cookie));

    if (!chain)
        return false;

    sample->user_chain.data = g_bytes_get_data(chain, &sample->user_chain.size);
    sample->chain_is_cut |= sample->user_chain.size / sizeof(uint64_t) >= MAX_DEFERRED_ENTRIES;
    return true;
}

void deferred_chains_pass(struct deferred_chains *chains, uint32_t tid, const struct record *record)
{
    void *cookie = number_key(bytes_u64(record->body, 0));

    if (g_hash_table_lookup(chains->last_cookie_by_tid, number_key(tid)) == cookie)
        return;

    deferred_chains_end_thread(chains, tid);
    g_hash_table_insert(chains->last_cookie_by_tid, number_key(tid), cookie);
}

void deferred_chains_end_thread(struct deferred_chains *chains, uint32_t tid)
{
    void *cookie = NULL;
    void *chain = NULL;

    if (!g_hash_table_steal_extended(chains->last_cookie_by_tid, number_key(tid), NULL, &cookie) ||
        !g_hash_table_steal_extended(chains->by_cookie, cookie, NULL, &chain))
        return;

    chains->held_size -= g_bytes_get_size(chain) + CHAIN_OVERHEAD;
    g_bytes_unref(chain);
}
