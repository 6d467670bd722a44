/* Interns paths of numbers, such as stacks of frames. A parent's number is below its child's. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TRIE_ROOT 0U /* the empty path */

struct trie_node {
    uint32_t parent;
    uint32_t item;
};

struct trie {
    struct trie_node *nodes;
    uint32_t count;
    uint32_t capacity;

    uint32_t *index; /* a hash set of the nodes that do not follow their parent */
    unsigned index_bits;
    uint32_t branch_count;
};

void trie_init(struct trie *trie);
void trie_clear(struct trie *trie);

/* The node for the path of `parent` followed by `item`. */
uint32_t trie_child(struct trie *trie, uint32_t parent, uint32_t item);

/* The way down from a node. TRIE_ROOT stands for none. */
struct trie_links {
    uint32_t first_child;
    uint32_t next_sibling;
};

/* The links of every node, with children in the order in which they were added. Use g_free. */
struct trie_links *trie_link(const struct trie *trie);

/* A zero for every node. Use g_free. */
uint32_t *trie_new_column(const struct trie *trie);

/*
 * For every node, the next in a depth-first walk from the root and back to it. It takes half the
 * memory of the links, but meets the latest child first. Use g_free.
 */
uint32_t *trie_tour(const struct trie *trie);
