/* Keys for GHashTable. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Folds one more value into a hash. Its high bits are the well-mixed ones. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);

    return ((hash >> 29) ^ hash ^ value) * golden_ratio;
}

static inline guint hash_finish(uint64_t hash)
{
    return (guint)(hash >> 32);
}

/* A number, or two, as a key or value that needs no memory of its own. */
static inline gpointer number_key(uint64_t number)
{
    return GSIZE_TO_POINTER(number);
}

static inline gpointer pair_key(uint32_t first, uint32_t second)
{
    return number_key((uint64_t)first << 32 | second);
}

static inline guint number_key_hash(gconstpointer key)
{
    return hash_finish(hash_add(0, GPOINTER_TO_SIZE(key)));
}

/* A table with such keys. `free_value` may be NULL. */
static inline GHashTable *number_table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(number_key_hash, NULL, NULL, free_value);
}
