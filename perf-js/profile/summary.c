/*
 * A function's total is the amount that went by while it was on the stack. So the tree of stacks
 * is walked once, with each stack's samples counted on the way.
 */
#include "profile/summary.h"

#include "base/compare.h"

struct presence {
    uint32_t depth;      /* how many times it is on the current stack */
    struct amount since; /* the running sum when it came on */
    struct amount total;
};

struct tally {
    const struct profile *profile;
    struct summary *summary;
    struct function_row *functions; /* by function */
    struct presence *presences;     /* by function */
    struct amount *frames;          /* by frame */
    uint32_t *function_of_frame;    /* closer together than the frames themselves */

    GArray *amounts;           /* of each stack that has samples, after a spare one */
    uint32_t *amount_of_stack; /* an index in `amounts`, or 0 */
};

static uint32_t top_function(const struct tally *tally, uint32_t stack)
{
    return tally->function_of_frame[stack_frame(tally->profile, stack)];
}

static void enter(struct tally *tally, uint32_t function)
{
    struct presence *presence = &tally->presences[function];

    if (presence->depth++ == 0)
        presence->since = tally->summary->all;
}

static void leave(struct tally *tally, uint32_t function)
{
    struct presence *presence = &tally->presences[function];
    struct amount now = tally->summary->all;

    if (--presence->depth == 0)
        amount_add(&presence->total, (struct amount){now.samples - presence->since.samples,
                                                     now.weight - presence->since.weight});
}

static void add_self(struct tally *tally, uint32_t function, enum tier tier, struct amount amount)
{
    amount_add(&tally->functions[function].self, amount);
    amount_add(&tally->functions[function].tiers[tier], amount);
}

static void count_stack(struct tally *tally, uint32_t stack)
{
    if (!tally->amount_of_stack[stack])
        return;

    struct summary *summary = tally->summary;
    struct verdict verdict = verdict_of_stack(tally->profile, stack);
    struct amount amount =
        g_array_index(tally->amounts, struct amount, tally->amount_of_stack[stack]);

    amount_add(&summary->all, amount);
    amount_add(&summary->tiers[verdict.tier], amount);
    amount_add(&summary->states[verdict.state], amount);
    summary->unresolved += verdict.is_unresolved ? amount.samples : 0;
    summary->caller_lost += verdict.is_caller_lost ? amount.samples : 0;

    if (verdict.charged_frame != NO_FRAME) {
        const struct frame *frame = profile_frame(tally->profile, verdict.charged_frame);

        add_self(tally, frame->function, frame->tier, amount);
        if (tier_runs_functions(verdict.tier) || verdict.tier == TIER_BUILTIN)
            amount_add(&tally->functions[frame->function].generated, amount);
        amount_add(&tally->frames[verdict.charged_frame], amount);
    }

    if (stack != verdict.charged_stack)
        add_self(tally, top_function(tally, stack), verdict.tier, amount);
}

static void count_all_stacks(struct tally *tally)
{
    g_autofree uint32_t *tour = trie_tour(&tally->profile->stacks);
    uint32_t stack = TRIE_ROOT;

    do {
        uint32_t next = tour[stack];

        count_stack(tally, stack);
        for (uint32_t fork = stack_parent(tally->profile, next); stack != fork;
             stack = stack_parent(tally->profile, stack))
            leave(tally, top_function(tally, stack));

        stack = next;
        if (stack != TRIE_ROOT)
            enter(tally, top_function(tally, stack));
    } while (stack != TRIE_ROOT);
}

static void group_by_stack(struct tally *tally, const struct thread *thread)
{
    struct summary *summary = tally->summary;

    for (guint i = 0; i < thread->samples->len; i++) {
        const struct sample *sample = thread_sample(thread, i);
        uint32_t *index = &tally->amount_of_stack[sample->stack];
        struct amount amount = {1, sample->weight};

        summary->first_time =
            tally->amounts->len > 1 ? MIN(summary->first_time, sample->time) : sample->time;
        summary->last_time = MAX(summary->last_time, sample->time);

        if (*index) {
            amount_add(&g_array_index(tally->amounts, struct amount, *index), amount);
        } else {
            *index = tally->amounts->len;
            g_array_append_val(tally->amounts, amount);
        }
    }
}

int compare_amounts(struct amount left, struct amount right, const enum summary_order *order)
{
    return *order == ORDER_BY_WEIGHT ? COMPARE(right.weight, left.weight)
                                     : COMPARE(right.samples, left.samples);
}

/* The sorts are stable, so rows that tie stay in the order in which they were first sampled. */
static int compare_function_rows(gconstpointer left_row, gconstpointer right_row, gpointer order)
{
    const struct function_row *left = left_row;
    const struct function_row *right = right_row;
    int by_self = compare_amounts(left->self, right->self, order);

    return by_self ? by_self : compare_amounts(left->total, right->total, order);
}

static int compare_bytecode_rows(gconstpointer left, gconstpointer right, gpointer order)
{
    return compare_amounts(((const struct bytecode_row *)left)->self,
                           ((const struct bytecode_row *)right)->self, order);
}

static void collect_rows(const struct tally *tally, enum summary_order order)
{
    const struct profile *profile = tally->profile;
    struct summary *summary = tally->summary;

    for (uint32_t i = LABEL_COUNT; i < profile->functions->len; i++) {
        struct function_row *row = &tally->functions[i];

        row->function = profile_function(profile, i);
        row->total = tally->presences[i].total;
        if (row->total.samples)
            g_array_append_vals(
                row->function->kind == FUNCTION_JS ? summary->functions : summary->native, row, 1);
    }

    for (uint32_t i = 0; i < profile->frames->len; i++) {
        const struct frame *frame = profile_frame(profile, i);
        struct bytecode_row row = {frame, profile_function(profile, frame->function),
                                   tally->frames[i]};

        if (row.self.samples)
            g_array_append_val(summary->bytecodes, row);
    }

    g_array_sort_with_data(summary->functions, compare_function_rows, &order);
    g_array_sort_with_data(summary->native, compare_function_rows, &order);
    g_array_sort_with_data(summary->bytecodes, compare_bytecode_rows, &order);
    g_ptr_array_sort(summary->threads, compare_threads_by_samples);
}

struct summary *summary_new(const struct profile *profile, enum summary_order order)
{
    struct summary *summary = g_new0(struct summary, 1);
    struct tally tally = {
        .profile = profile,
        .summary = summary,
        .functions = g_new0(struct function_row, profile->functions->len),
        .presences = g_new0(struct presence, profile->functions->len),
        .frames = g_new0(struct amount, profile->frames->len),
        .function_of_frame = g_new(uint32_t, profile->frames->len),
        .amounts = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(struct amount)), 1),
        .amount_of_stack = trie_new_column(&profile->stacks),
    };

    summary->functions = g_array_new(FALSE, FALSE, sizeof(struct function_row));
    summary->native = g_array_new(FALSE, FALSE, sizeof(struct function_row));
    summary->bytecodes = g_array_new(FALSE, FALSE, sizeof(struct bytecode_row));
    summary->threads = g_ptr_array_new();

    for (guint i = 0; i < profile->threads->len; i++) {
        struct thread *thread = g_ptr_array_index(profile->threads, i);

        group_by_stack(&tally, thread);
        g_ptr_array_add(summary->threads, thread);
    }

    for (uint32_t i = 0; i < profile->frames->len; i++)
        tally.function_of_frame[i] = profile_frame(profile, i)->function;

    count_all_stacks(&tally);
    summary->truncated = tally.presences[LABEL_TRUNCATED].total.samples;
    collect_rows(&tally, order);

    g_free(tally.amount_of_stack);
    g_array_unref(tally.amounts);
    g_free(tally.function_of_frame);
    g_free(tally.frames);
    g_free(tally.presences);
    g_free(tally.functions);
    return summary;
}

void summary_free(struct summary *summary)
{
    g_ptr_array_unref(summary->threads);
    g_array_unref(summary->bytecodes);
    g_array_unref(summary->native);
    g_array_unref(summary->functions);
    g_free(summary);
}

enum tier function_row_tier(const struct function_row *row)
{
    enum tier best = row->function->tier;

    /* Only its samples can show that JavaScript called a binding. */
    if (best == TIER_NATIVE && row->function->activity != ACTIVITY_HOST)
        best = activity_tier(row->function->activity);

    for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
        if (row->tiers[tier].samples > row->tiers[best].samples)
            best = tier;
    }
    return best;
}
