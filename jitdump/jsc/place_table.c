#include "jsc/place_table.h"

#define MAX_ENTRIES (1U << 17)
#define BUCKET_COUNT (1U << 14)
#define FNV_OFFSET UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

struct entry {
    uint64_t key;
    struct place place;
    uint32_t next; /* in its bucket */
};

/* Entries are taken in order, from 1, so that only as many pages are touched as they fill. */
static struct entry entries[1 + MAX_ENTRIES];
static uint32_t entry_count;
static uint32_t buckets[BUCKET_COUNT];

static uint64_t key_of(enum place_kind kind, struct span name)
{
    uint64_t key = (FNV_OFFSET ^ kind) * FNV_PRIME;

    for (size_t i = 0; i < name.size; i++)
        key = (key ^ ((const uint8_t *)name.data)[i]) * FNV_PRIME;
    return key;
}

struct place *place_table_find(enum place_kind kind, struct span name)
{
    uint64_t key = key_of(kind, name);

    for (uint32_t i = buckets[key % BUCKET_COUNT]; i; i = entries[i].next) {
        if (entries[i].key == key)
            return &entries[i].place;
    }

    return NULL;
}

struct place *place_table_add(enum place_kind kind, struct span name)
{
    if (!name.size || entry_count == MAX_ENTRIES)
        return NULL;

    uint64_t key = key_of(kind, name);
    uint32_t *bucket = &buckets[key % BUCKET_COUNT];

    entries[++entry_count] = (struct entry){.key = key, .next = *bucket};
    *bucket = entry_count;
    return &entries[entry_count].place;
}
