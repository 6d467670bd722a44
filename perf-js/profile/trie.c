/*
 * Most nodes are made right after their parent, as the rest of a new stack. Those are found by
 * their place alone, and only the others, the branches, take room in the index.
 *
 * The index is no GHashTable, whose three arrays cost three cache misses a lookup. It holds only
 * node numbers, and the node that confirms a match is the one that the caller needs next.
 */
#include "profile/trie.h"

#include "base/hash.h"
#include "base/huge_pages.h"

#define FIRST_CAPACITY 1024
#define FIRST_INDEX_BITS 10

static uint32_t *new_numbers(size_t count)
{
    uint32_t *numbers = g_new0(uint32_t, count);

    huge_pages_for_block(numbers, count * sizeof *numbers);
    return numbers;
}

void trie_init(struct trie *trie)
{
    *trie = (struct trie){
        .nodes = g_new(struct trie_node, FIRST_CAPACITY),
        .count = 1,
        .capacity = FIRST_CAPACITY,
        .index = new_numbers(1U << FIRST_INDEX_BITS),
        .index_bits = FIRST_INDEX_BITS,
    };
    trie->nodes[TRIE_ROOT] = (struct trie_node){0};
}

void trie_clear(struct trie *trie)
{
    g_free(trie->nodes);
    g_free(trie->index);
}

static uint32_t add_node(struct trie *trie, struct trie_node node)
{
    if (trie->count == trie->capacity) {
        if (!g_uint_checked_mul(&trie->capacity, trie->capacity, 2))
            g_error("the recording has too many distinct stacks: report a part of it with --time");
        trie->nodes = g_renew(struct trie_node, trie->nodes, trie->capacity);
        huge_pages_for_block(trie->nodes, trie->capacity * sizeof *trie->nodes);
    }

    trie->nodes[trie->count] = node;
    return trie->count++;
}

static bool is_node(const struct trie *trie, uint32_t number, struct trie_node node)
{
    return trie->nodes[number].parent == node.parent && trie->nodes[number].item == node.item;
}

static size_t first_slot(const struct trie *trie, struct trie_node node)
{
    return hash_add(0, (uint64_t)node.parent << 32 | node.item) >> (64 - trie->index_bits);
}

static size_t next_slot(const struct trie *trie, size_t slot)
{
    return (slot + 1) & (((size_t)1 << trie->index_bits) - 1);
}

static void grow_index(struct trie *trie)
{
    g_free(trie->index);
    trie->index_bits++;
    trie->index = new_numbers((size_t)1 << trie->index_bits);

    for (uint32_t number = TRIE_ROOT + 1; number < trie->count; number++) {
        if (trie->nodes[number].parent == number - 1)
            continue;

        size_t slot = first_slot(trie, trie->nodes[number]);
        while (trie->index[slot])
            slot = next_slot(trie, slot);
        trie->index[slot] = number;
    }
}

static uint32_t find_branch(struct trie *trie, struct trie_node node)
{
    size_t slot = first_slot(trie, node);

    for (; trie->index[slot]; slot = next_slot(trie, slot)) {
        if (is_node(trie, trie->index[slot], node))
            return trie->index[slot];
    }

    uint32_t number = trie->index[slot] = add_node(trie, node);

    /* Each collision costs a cache miss, so the index is kept sparse. */
    if (++trie->branch_count > ((size_t)1 << trie->index_bits) / 3)
        grow_index(trie);
    return number;
}

uint32_t trie_child(struct trie *trie, uint32_t parent, uint32_t item)
{
    struct trie_node node = {parent, item};
    uint32_t next = parent + 1;

    if (next == trie->count)
        return add_node(trie, node);
    return is_node(trie, next, node) ? next : find_branch(trie, node);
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

uint32_t *trie_new_column(const struct trie *trie)
{
    return new_numbers(trie->count);
}

uint32_t *trie_tour(const struct trie *trie)
{
    uint32_t *next = trie_new_column(trie);

    for (uint32_t node = TRIE_ROOT + 1; node < trie->count; node++) {
        uint32_t parent = trie->nodes[node].parent;

        next[node] = next[parent];
        next[parent] = node;
    }
    return next;
}
