/*
 * A chain is a sample's user stack as addresses, innermost first: the sampled instruction, then
 * return addresses. An interpreted frame is the address of its bytecode, plus 1 like the others.
 */
#pragma once

#include "base/reader.h"

#include <glib.h>

/* Entries that say what is not known. No code can be at these addresses. */
#define CHAIN_LABEL_BASE UINT64_C(0x7ff5000000000000)
#define CHAIN_TRUNCATED (CHAIN_LABEL_BASE + 1)   /* last: the outer frames are missing */
#define CHAIN_CALLER_LOST (CHAIN_LABEL_BASE + 2) /* a frame that may be JavaScript is missing */
#define CHAIN_INTERPRETED (CHAIN_LABEL_BASE + 3) /* an interpreted frame of an unknown function */
#define CHAIN_UNKNOWN (CHAIN_LABEL_BASE + 4)     /* a frame whose address was not found */

struct chain {
    uint64_t *entries;
    size_t count;
    size_t capacity;
};

static inline void chain_reserve(struct chain *chain, size_t more)
{
    if (chain->count + more <= chain->capacity)
        return;

    chain->capacity = 2 * (chain->count + more);
    chain->entries = g_renew(uint64_t, chain->entries, chain->capacity);
}

static inline void chain_add(struct chain *chain, uint64_t entry)
{
    chain_reserve(chain, 1);
    chain->entries[chain->count++] = entry;
}

/* Appends the entries of a recorded chain, from index `first` on. */
static inline void chain_add_recorded(struct chain *chain, struct bytes recorded, size_t first)
{
    size_t count = recorded.size / sizeof(uint64_t);

    if (first >= count)
        return;

    chain_reserve(chain, count - first);
    memcpy(chain->entries + chain->count, recorded.data + first * sizeof(uint64_t),
           (count - first) * sizeof(uint64_t));
    chain->count += count - first;
}

/* The address that tells where an entry is: a return address can be past the end of its code. */
static inline uint64_t chain_lookup_address(uint64_t entry, bool is_innermost)
{
    return is_innermost ? entry : entry - 1;
}
