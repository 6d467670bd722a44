#include "output/html/tree.h"

/* Each may get one more child, for what was folded below it. */
#define MAX_NODES 50000

static uint32_t *items_of_frames(const struct digest *digest)
{
    const struct profile *profile = digest->profile;
    uint32_t *items = g_new(uint32_t, profile->frames->len);

    for (guint i = 0; i < profile->frames->len; i++) {
        const struct frame *frame = profile_frame(profile, i);
        uint32_t number = digest_number(digest, profile_function(profile, frame->function));
        const struct function_row *row = &g_array_index(digest->rows, struct function_row, number);

        /* A native frame alone does not tell whether it is, say, the collector's. */
        items[i] = item_of(number, row->function->kind == FUNCTION_JS ? frame->tier
                                                                      : function_row_tier(row));
    }
    return items;
}

/* The weight at or below each node. A sample without any counts as 1, so that it keeps its node. */
static uint64_t *weigh_nodes(const struct profile *profile, const struct trie *whole,
                             const uint32_t *node_of_stack)
{
    uint64_t *weights = g_new0(uint64_t, whole->count);

    for (guint i = 0; i < profile->threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(profile->threads, i);

        for (guint j = 0; j < thread->samples->len; j++) {
            const struct sample *sample = thread_sample(thread, j);

            weights[node_of_stack[sample->stack]] += MAX(sample->weight, 1);
        }
    }

    for (uint32_t node = whole->count - 1; node != TRIE_ROOT; node--)
        weights[whole->nodes[node].parent] += weights[node];
    return weights;
}

/* The least weight that at most MAX_NODES nodes exceed. */
static uint64_t folding_weight(const uint64_t *weights, uint32_t count)
{
    uint64_t low = 0;
    uint64_t high = weights[TRIE_ROOT];

    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        uint32_t heavier = 0;

        for (uint32_t node = 0; node < count && heavier <= MAX_NODES; node++)
            heavier += weights[node] > middle;

        if (heavier > MAX_NODES)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Adds the heavy nodes of `whole` to `kept`, and gives the node there for each one. */
static uint32_t *fold(const struct trie *whole, const uint64_t *weights, struct trie *kept)
{
    uint64_t limit = folding_weight(weights, whole->count);
    uint32_t *places = g_new0(uint32_t, whole->count);

    for (uint32_t node = TRIE_ROOT + 1; node < whole->count; node++) {
        uint32_t parent = places[whole->nodes[node].parent];
        uint32_t item = weights[node] > limit ? whole->nodes[node].item : SMALLER_ITEM;
        bool is_folded = parent != TRIE_ROOT && kept->nodes[parent].item == SMALLER_ITEM;

        places[node] = is_folded || !weights[node] ? parent : trie_child(kept, parent, item);
    }
    return places;
}

void page_tree_init(struct page_tree *tree, const struct digest *digest)
{
    const struct profile *profile = digest->profile;
    uint32_t *node_of_stack = g_new0(uint32_t, profile->stacks.count);
    struct trie whole;

    tree->item_of_frame = items_of_frames(digest);
    tree->node_of_stack = node_of_stack;
    trie_init(&tree->nodes);
    trie_init(&whole);

    for (uint32_t stack = TRIE_ROOT + 1; stack < profile->stacks.count; stack++)
        node_of_stack[stack] = trie_child(&whole, node_of_stack[stack_parent(profile, stack)],
                                          tree->item_of_frame[stack_frame(profile, stack)]);
    node_of_stack[TRIE_ROOT] = trie_child(&whole, TRIE_ROOT, tree->item_of_frame[LABEL_UNKNOWN]);

    g_autofree uint64_t *weights = weigh_nodes(profile, &whole, node_of_stack);
    g_autofree uint32_t *places = fold(&whole, weights, &tree->nodes);

    for (uint32_t stack = 0; stack < profile->stacks.count; stack++)
        node_of_stack[stack] = places[node_of_stack[stack]];
    trie_clear(&whole);
}

void page_tree_clear(struct page_tree *tree)
{
    g_free(tree->node_of_stack);
    g_free(tree->item_of_frame);
    trie_clear(&tree->nodes);
}
