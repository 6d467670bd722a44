#include "profile/call_tree.h"

struct call_tree *call_tree_new(const struct profile *profile, enum tree_frames frames)
{
    struct call_tree *tree = g_new0(struct call_tree, 1);

    trie_init(&tree->nodes);
    tree->profile = profile;
    tree->frames = frames;
    tree->node_of_stack = g_new0(uint32_t, profile->stacks.count);
    tree->node_of_stack[TRIE_ROOT] = TRIE_ROOT + 1;
    tree->path = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    return tree;
}

struct call_tree *call_tree_new_of_frames(const struct profile *profile, enum tree_frames frames)
{
    struct call_tree *tree = call_tree_new(profile, frames);

    tree->keeps_frames = true;
    return tree;
}

void call_tree_free(struct call_tree *tree)
{
    g_array_unref(tree->path);
    g_free(tree->node_of_stack);
    trie_clear(&tree->nodes);
    g_free(tree);
}

static bool is_shown(const struct call_tree *tree, const struct function *function)
{
    if (tree->frames == TREE_ALL_FRAMES || function->kind == FUNCTION_JS)
        return true;
    return function->kind == FUNCTION_LABEL
               ? function->tier != TIER_KERNEL
               : function->tier == TIER_REGEXP && tree->frames == TREE_JS_FRAMES;
}

uint32_t call_tree_node(struct call_tree *tree, uint32_t stack)
{
    const struct profile *profile = tree->profile;
    guint depth = 0;

    for (; !tree->node_of_stack[stack]; stack = stack_parent(profile, stack)) {
        if (depth == tree->path->len)
            g_array_set_size(tree->path, depth + 1);
        g_array_index(tree->path, uint32_t, depth++) = stack;
    }

    uint32_t node = tree->node_of_stack[stack] - 1;

    while (depth-- > 0) {
        stack = g_array_index(tree->path, uint32_t, depth);
        uint32_t function = profile_frame(profile, stack_frame(profile, stack))->function;

        if (is_shown(tree, profile_function(profile, function)))
            node = trie_child(&tree->nodes, node,
                              tree->keeps_frames ? stack_frame(profile, stack) : function);
        tree->node_of_stack[stack] = node + 1;
    }
    return node;
}

/* A parent's number is below its child's, so the higher of the two is never the common part. */
uint32_t common_ancestor(const struct trie *trie, uint32_t left, uint32_t right)
{
    while (left != right) {
        if (left > right)
            left = trie->nodes[left].parent;
        else
            right = trie->nodes[right].parent;
    }
    return left;
}
