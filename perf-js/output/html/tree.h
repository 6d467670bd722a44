/* The page's call tree: stacks by function and tier, with the smallest subtrees folded. */
#pragma once

#include "output/html/digest.h"

struct page_tree {
    struct trie nodes;       /* its items are a function of the page and a tier */
    uint32_t *item_of_frame; /* by the profile's frame */
    uint32_t *node_of_stack; /* by the profile's stack; only for those that were sampled */
};

void page_tree_init(struct page_tree *tree, const struct digest *digest);
void page_tree_clear(struct page_tree *tree);

static inline uint32_t item_of(uint32_t function, enum tier tier)
{
    return function * TIER_COUNT + tier;
}

#define SMALLER_ITEM item_of(SMALLER_FRAMES, TIER_UNKNOWN)
