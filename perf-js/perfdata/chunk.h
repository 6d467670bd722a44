/* Reusable buffers, in which records stay from being read until their turn comes. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define CHUNK_SIZE (1 << 20)

struct chunk_pool {
    struct chunk *unused;
    size_t used_count;
};

struct chunk {
    struct chunk_pool *pool;
    struct chunk *next_unused;
    size_t references;
    uint8_t data[CHUNK_SIZE];
};

/* Gives a chunk with one reference, or NULL if memory has run out. */
struct chunk *chunk_new(struct chunk_pool *pool, GError **error);
struct chunk *chunk_ref(struct chunk *chunk);
void chunk_unref(struct chunk *chunk);

/* Frees the chunks that have no references. */
void chunk_pool_clear(struct chunk_pool *pool);
