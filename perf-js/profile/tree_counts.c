#include "profile/tree_counts.h"

static void count_sample(struct call_tree *tree, uint32_t stack, GArray *counts)
{
    const struct profile *profile = tree->profile;
    uint32_t leaf = call_tree_node(tree, stack);

    g_array_set_size(counts, tree->nodes.count);
    struct tree_count *root = &g_array_index(counts, struct tree_count, TRIE_ROOT);

    root->total[FUNCTION_TIER_COUNT]++;
    root->self[FUNCTION_TIER_COUNT] += leaf == TRIE_ROOT;

    for (; stack != TRIE_ROOT; stack = stack_parent(profile, stack)) {
        uint32_t node = call_tree_node(tree, stack);

        /* The tree leaves this frame out. */
        if (node == call_tree_node(tree, stack_parent(profile, stack)))
            continue;

        enum tier tier =
            MIN(profile_frame(profile, stack_frame(profile, stack))->tier, FUNCTION_TIER_COUNT);
        struct tree_count *count = &g_array_index(counts, struct tree_count, node);

        count->total[tier]++;
        count->self[tier] += node == leaf;
    }
}

GArray *tree_counts_of(struct call_tree *tree, const struct thread *thread)
{
    GArray *counts =
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct tree_count)), tree->nodes.count);

    for (guint i = 0; i < thread->samples->len; i++)
        count_sample(tree, thread_sample(thread, i)->stack, counts);
    return counts;
}

uint32_t tree_count_sum(const uint32_t by_tier[FUNCTION_TIER_COUNT + 1])
{
    uint32_t sum = 0;

    for (size_t i = 0; i <= FUNCTION_TIER_COUNT; i++)
        sum += by_tier[i];
    return sum;
}
