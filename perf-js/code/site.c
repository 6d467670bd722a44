#include "code/site.h"

#include "base/hash.h"

#define CACHE_BITS 16

/* A recording has millions of frames at few addresses, so recent answers are kept at hand. */
struct cached_site {
    uint64_t address;
    uint32_t epoch;
    const struct site *site;
};

struct site_table {
    GHashTable *sites; /* a set of struct site */
    struct cached_site cache[1 << CACHE_BITS];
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

struct site_table *site_table_new(void)
{
    struct site_table *table = g_new0(struct site_table, 1);

    table->sites = g_hash_table_new_full(hash_site, sites_are_equal, g_free, NULL);
    return table;
}

void site_table_free(struct site_table *table)
{
    if (!table)
        return;

    g_hash_table_unref(table->sites);
    g_free(table);
}

static const struct site *intern_site(struct site_table *table, struct image *image,
                                      uint64_t address)
{
    struct site wanted = {.number = g_hash_table_size(table->sites)};

    wanted.code = image_find_code(image, address, &wanted.offset);
    if (!wanted.code)
        return NULL;

    struct site *site = g_hash_table_lookup(table->sites, &wanted);
    if (!site) {
        site = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(table->sites, site);
    }
    return site;
}

const struct site *site_table_find(struct site_table *table, struct image *image, uint64_t address)
{
    uint32_t epoch = image_epoch(image);
    uint32_t binaries_epoch = image_binaries_epoch(image);
    struct cached_site *cached = &table->cache[hash_add(0, address) >> (64 - CACHE_BITS)];

    if (cached->address == address && (cached->epoch == epoch || cached->epoch == binaries_epoch))
        return cached->site;

    const struct site *site = intern_site(table, image, address);
    if (site)
        *cached = (struct cached_site){address, site->code->module ? binaries_epoch : epoch, site};
    return site;
}
