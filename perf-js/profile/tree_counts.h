/* One thread's samples by node of a call tree. */
#pragma once

#include "profile/call_tree.h"

/* By the tier that the node's frame ran in. Functions' tiers come first, and all others share one.
 */
struct tree_count {
    uint32_t self[FUNCTION_TIER_COUNT + 1];
    uint32_t total[FUNCTION_TIER_COUNT + 1];
};

/* An array of struct tree_count with an element for each node, which it adds to the tree. */
GArray *tree_counts_of(struct call_tree *tree, const struct thread *thread);

uint32_t tree_count_sum(const uint32_t by_tier[FUNCTION_TIER_COUNT + 1]);
