#include "perfdata/chunk.h"

struct chunk *chunk_new(struct chunk_pool *pool, GError **error)
{
    struct chunk *chunk = pool->unused;

    if (chunk)
        pool->unused = chunk->next_unused;
    else
        chunk = g_try_new(struct chunk, 1);

    if (!chunk) {
        fail(error, "out of memory while putting the recording in time order");
        return NULL;
    }

    chunk->pool = pool;
    chunk->references = 1;
    pool->used_count++;
    return chunk;
}

struct chunk *chunk_ref(struct chunk *chunk)
{
    chunk->references++;
    return chunk;
}

void chunk_unref(struct chunk *chunk)
{
    if (!chunk || --chunk->references)
        return;

    chunk->next_unused = chunk->pool->unused;
    chunk->pool->unused = chunk;
    chunk->pool->used_count--;
}

void chunk_pool_clear(struct chunk_pool *pool)
{
    while (pool->unused) {
        struct chunk *chunk = pool->unused;

        pool->unused = chunk->next_unused;
        g_free(chunk);
    }
}
