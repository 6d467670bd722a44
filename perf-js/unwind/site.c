#include "unwind/site.h"

#include "base/hash.h"

#include <stdlib.h>

#define SITES_PER_BLOCK 1024
#define FIRST_CACHE_BITS 12
#define LAST_CACHE_BITS 18

/* A recording has millions of frames at few addresses, so recent answers are kept at hand. */
struct cached_site {
    uint64_t address;
    uint32_t epoch;
    uint32_t number;
};

struct site_table {
    GPtrArray *blocks; /* which keep the sites close together, and in place */
    GHashTable *sites; /* a set of struct site */
    struct cached_site *cache;
    unsigned cache_bits;
};

static guint hash_site(gconstpointer key)
{
    const struct site *site = key;

    return hash_finish(hash_add(hash_add(0, (uintptr_t)site->code), (uint64_t)site->offset));
}

static gboolean sites_are_equal(gconstpointer left_key, gconstpointer right_key)
{
    const struct site *left = left_key;
    const struct site *right = right_key;

    return left->code == right->code && left->offset == right->offset;
}

static void renew_cache(struct site_table *table, unsigned bits)
{
    g_free(table->cache);
    table->cache = g_new0(struct cached_site, (size_t)1 << bits);
    table->cache_bits = bits;
}

struct site_table *site_table_new(void)
{
    struct site_table *table = g_new0(struct site_table, 1);

    table->blocks = g_ptr_array_new_with_free_func(free);
    table->sites = g_hash_table_new(hash_site, sites_are_equal);
    renew_cache(table, FIRST_CACHE_BITS);
    return table;
}

void site_table_free(struct site_table *table)
{
    if (!table)
        return;

    g_free(table->cache);
    g_hash_table_unref(table->sites);
    g_ptr_array_unref(table->blocks);
    g_free(table);
}

static struct site *site_of_number(const struct site_table *table, uint32_t number)
{
    struct site *block = g_ptr_array_index(table->blocks, number / SITES_PER_BLOCK);

    return &block[number % SITES_PER_BLOCK];
}

static void add_block(struct site_table *table)
{
    struct site *block = aligned_alloc(alignof(struct site), SITES_PER_BLOCK * sizeof *block);

    if (!block)
        g_error("out of memory");
    g_ptr_array_add(table->blocks, block);
}

static struct site *add_site(struct site_table *table, const struct site *wanted)
{
    if (wanted->number % SITES_PER_BLOCK == 0)
        add_block(table);

    /* A short recording would spend more on touching a large cache than it saves. */
    if (wanted->number >> table->cache_bits && table->cache_bits < LAST_CACHE_BITS)
        renew_cache(table, table->cache_bits + 3);

    struct site *site = site_of_number(table, wanted->number);

    *site = *wanted;
    site->info = code_info(site->code);
    site->role = site->info->role;
    g_hash_table_add(table->sites, site);
    return site;
}

static struct cached_site *cache_slot(const struct site_table *table, uint64_t address)
{
    return &table->cache[hash_add(0, address) >> (64 - table->cache_bits)];
}

G_GNUC_NO_INLINE static struct site *intern_site(struct site_table *table, struct image *image,
                                                 uint64_t address)
{
    struct site wanted = {.number = g_hash_table_size(table->sites)};

    wanted.code = address_map_find_code(image_addresses(image), address, &wanted.offset);
    if (!wanted.code)
        return NULL;

    struct site *site = g_hash_table_lookup(table->sites, &wanted);
    if (!site)
        site = add_site(table, &wanted);

    *cache_slot(table, address) = (struct cached_site){
        address, address_map_epoch_at(image_addresses(image), address), site->number};
    return site;
}

struct site *site_table_find(struct site_table *table, struct image *image, uint64_t address)
{
    const struct cached_site *cached = cache_slot(table, address);

    if (cached->address == address &&
        cached->epoch == address_map_epoch_at(image_addresses(image), address))
        return site_of_number(table, cached->number);
    return intern_site(table, image, address);
}

void site_table_prefetch(const struct site_table *table, uint64_t address)
{
    const struct cached_site *cached = cache_slot(table, address);

    if (cached->epoch)
        __builtin_prefetch(site_of_number(table, cached->number));
}
