/* The heavy part of one thread's call tree, with its samples by tier. */
#pragma once

#include "profile/call_tree.h"

/* By the tier of the node's frame. Functions' tiers come first, and all others share the last. */
struct tree_count {
    uint32_t self[FUNCTION_TIER_COUNT + 1];
    uint32_t total[FUNCTION_TIER_COUNT + 1];
};

struct tree_counts {
    struct trie nodes;         /* its items are functions */
    struct tree_count *counts; /* by node; the root has none */
};

/* Keeps the nodes that have at least this share of the thread's samples at or below them. */
void tree_counts_init(struct tree_counts *heavy, const struct profile *profile,
                      const struct thread *thread, enum tree_frames frames, double least_share);
void tree_counts_clear(struct tree_counts *heavy);

uint32_t tree_count_sum(const uint32_t by_tier[FUNCTION_TIER_COUNT + 1]);
