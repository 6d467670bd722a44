/*
 * Most nodes are made right after their parent, as the rest of a new stack. Those are found by
 * their place alone, and only the others take room in the hash table.
 */
#include "profile/trie.h"

#include "base/hash.h"

#define FIRST_CAPACITY 1024

void trie_init(struct trie *trie)
{
    trie->nodes = g_new(struct trie_node, FIRST_CAPACITY);
    trie->nodes[TRIE_ROOT] = (struct trie_node){0};
    trie->count = 1;
    trie->capacity = FIRST_CAPACITY;
    trie->branches = number_table_new(NULL);
}

void trie_clear(struct trie *trie)
{
    g_free(trie->nodes);
    g_hash_table_unref(trie->branches);
}

static uint32_t add_node(struct trie *trie, uint32_t parent, uint32_t item)
{
    if (trie->count == trie->capacity) {
        if (!g_uint_checked_mul(&trie->capacity, trie->capacity, 2))
            g_error("the recording has too many distinct stacks: report a part of it with --time");
        trie->nodes = g_renew(struct trie_node, trie->nodes, trie->capacity);
    }

    trie->nodes[trie->count] = (struct trie_node){parent, item};
    return trie->count++;
}

uint32_t trie_child(struct trie *trie, uint32_t parent, uint32_t item)
{
    uint32_t next = parent + 1;

    if (next == trie->count)
        return add_node(trie, parent, item);
    if (trie->nodes[next].parent == parent && trie->nodes[next].item == item)
        return next;

    uint32_t child = GPOINTER_TO_UINT(g_hash_table_lookup(trie->branches, pair_key(parent, item)));
    if (!child) {
        child = add_node(trie, parent, item);
        g_hash_table_insert(trie->branches, pair_key(parent, item), number_key(child));
    }
    return child;
}

struct trie_links *trie_link(const struct trie *trie)
{
    struct trie_links *links = g_new0(struct trie_links, trie->count);

    for (uint32_t node = trie->count - 1; node != TRIE_ROOT; node--) {
        struct trie_links *parent = &links[trie->nodes[node].parent];

        links[node].next_sibling = parent->first_child;
        parent->first_child = node;
    }
    return links;
}
