#include "code/range_map.h"

#include "base/compare.h"

struct entry {
    struct range range;
    bool used;
};

struct range_map {
    GTree *entries; /* each is its own key, ordered by start */
    enum overlap_policy policy;
};

static int compare_starts(gconstpointer left, gconstpointer right, gpointer unused G_GNUC_UNUSED)
{
    return COMPARE(((const struct range *)left)->start, ((const struct range *)right)->start);
}

struct range_map *range_map_new(enum overlap_policy policy)
{
    struct range_map *map = g_new(struct range_map, 1);

    map->entries = g_tree_new_full(compare_starts, NULL, g_free, NULL);
    map->policy = policy;
    return map;
}

static void add_entry(struct range_map *map, struct entry entry)
{
    if (entry.range.start < entry.range.end)
        g_tree_insert(map->entries, g_memdup2(&entry, sizeof entry), NULL);
}

struct range_map *range_map_copy(const struct range_map *map)
{
    struct range_map *copy = range_map_new(map->policy);

    for (GTreeNode *node = g_tree_node_first(map->entries); node; node = g_tree_node_next(node))
        add_entry(copy, *(const struct entry *)g_tree_node_key(node));
    return copy;
}

void range_map_free(struct range_map *map)
{
    if (!map)
        return;

    g_tree_unref(map->entries);
    g_free(map);
}

const struct range *range_map_find_overlap(const struct range_map *map, uint64_t start,
                                           uint64_t end)
{
    if (start >= end)
        return NULL;

    struct range key = {.start = end};
    GTreeNode *after = g_tree_lower_bound(map->entries, &key);
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(map->entries);
    const struct range *range = node ? g_tree_node_key(node) : NULL;

    return range && range->end > start ? range : NULL;
}

const struct range *range_map_find(const struct range_map *map, uint64_t address)
{
    return range_map_find_overlap(map, address, address + 1);
}

struct span range_map_clear(struct range_map *map, uint64_t start, uint64_t end)
{
    struct span used = {0};

    for (const struct range *range; (range = range_map_find_overlap(map, start, end));) {
        struct entry before = *(const struct entry *)range;
        struct entry after = before;

        /* They come last first. */
        if (before.used)
            used = (struct span){range->start, MAX(used.end, range->end)};
        g_tree_remove(map->entries, range);

        if (map->policy == OVERLAP_CUTS) {
            before.range.end = start;
            after.range.start = end;
            add_entry(map, before);
            add_entry(map, after);
        }
    }

    return used;
}

struct span range_map_insert(struct range_map *map, struct range range)
{
    struct span used = range_map_clear(map, range.start, range.end);

    add_entry(map, (struct entry){.range = range});
    return used;
}

void range_mark_used(const struct range *range)
{
    ((struct entry *)range)->used = true;
}
