#include "profile/tree_counts.h"

struct counter {
    struct call_tree *whole;
    uint32_t *places; /* by node of the whole tree: its heavy node, or TRIE_ROOT */
    struct tree_count *counts;
};

static uint32_t *keep_heavy_nodes(struct call_tree *whole, const struct thread *thread,
                                  double least, struct trie *kept)
{
    for (guint i = 0; i < thread->samples->len; i++)
        call_tree_node(whole, thread_sample(thread, i)->stack);

    const struct trie_node *nodes = whole->nodes.nodes;
    g_autofree uint32_t *totals = g_new0(uint32_t, whole->nodes.count);
    uint32_t *places = g_new0(uint32_t, whole->nodes.count);

    for (guint i = 0; i < thread->samples->len; i++)
        totals[call_tree_node(whole, thread_sample(thread, i)->stack)]++;
    for (uint32_t node = whole->nodes.count - 1; node != TRIE_ROOT; node--)
        totals[nodes[node].parent] += totals[node];

    for (uint32_t node = TRIE_ROOT + 1; node < whole->nodes.count; node++) {
        if (totals[node] >= least)
            places[node] = trie_child(kept, places[nodes[node].parent], nodes[node].item);
    }
    return places;
}

static enum tier counted_tier(const struct profile *profile, uint32_t stack)
{
    return MIN(profile_frame(profile, stack_frame(profile, stack))->tier, FUNCTION_TIER_COUNT);
}

/* Whether the tree shows the top frame of a stack. */
static bool has_own_node(struct call_tree *whole, uint32_t stack)
{
    return call_tree_node(whole, stack) !=
           call_tree_node(whole, stack_parent(whole->profile, stack));
}

/* Adds to the totals of the frames from `stack` down to `ancestor`. */
static void add_to_totals(const struct counter *counter, uint32_t stack, uint32_t ancestor,
                          uint32_t addend)
{
    const struct profile *profile = counter->whole->profile;

    for (; stack != ancestor; stack = stack_parent(profile, stack)) {
        uint32_t place = counter->places[call_tree_node(counter->whole, stack)];

        if (place != TRIE_ROOT && has_own_node(counter->whole, stack))
            counter->counts[place].total[counted_tier(profile, stack)] += addend;
    }
}

static void add_to_self(const struct counter *counter, uint32_t stack)
{
    const struct profile *profile = counter->whole->profile;
    uint32_t place = counter->places[call_tree_node(counter->whole, stack)];

    if (place == TRIE_ROOT)
        return;

    while (!has_own_node(counter->whole, stack))
        stack = stack_parent(profile, stack);
    counter->counts[place].self[counted_tier(profile, stack)]++;
}

/* A frame's total is the number of the sample at which it goes, less that at which it came. */
static void count_samples(const struct counter *counter, const struct thread *thread)
{
    uint32_t previous = TRIE_ROOT;

    for (uint32_t i = 0; i < thread->samples->len; i++) {
        uint32_t stack = thread_sample(thread, i)->stack;
        uint32_t common = common_ancestor(&counter->whole->profile->stacks, previous, stack);

        add_to_totals(counter, previous, common, i);
        add_to_totals(counter, stack, common, -i);
        add_to_self(counter, stack);
        previous = stack;
    }
    add_to_totals(counter, previous, TRIE_ROOT, thread->samples->len);
}

void tree_counts_init(struct tree_counts *heavy, const struct profile *profile,
                      const struct thread *thread, enum tree_frames frames, double least_share)
{
    struct call_tree *whole = call_tree_new(profile, frames);

    trie_init(&heavy->nodes);

    g_autofree uint32_t *places =
        keep_heavy_nodes(whole, thread, least_share * thread->samples->len, &heavy->nodes);

    heavy->counts = g_new0(struct tree_count, heavy->nodes.count);
    count_samples(&(struct counter){whole, places, heavy->counts}, thread);
    call_tree_free(whole);
}

void tree_counts_clear(struct tree_counts *heavy)
{
    g_free(heavy->counts);
    trie_clear(&heavy->nodes);
}

uint32_t tree_count_sum(const uint32_t by_tier[FUNCTION_TIER_COUNT + 1])
{
    uint32_t sum = 0;

    for (size_t i = 0; i <= FUNCTION_TIER_COUNT; i++)
        sum += by_tier[i];
    return sum;
}
