#include "profile/call_sites.h"

#include "base/hash.h"

#define REMEMBERED_STACKS 16384

static guint hash_row(gconstpointer key)
{
    const struct call_site_row *row = key;
    uint64_t hash =
        hash_add(hash_add((uintptr_t)row->function, row->position.line), row->position.column);

    return hash_finish(hash_add(hash_add(hash, (uintptr_t)row->callee), (uintptr_t)row->reason));
}

static gboolean rows_are_equal(gconstpointer left_key, gconstpointer right_key)
{
    const struct call_site_row *left = left_key;
    const struct call_site_row *right = right_key;

    return left->function == right->function && left->position.line == right->position.line &&
           left->position.column == right->position.column && left->callee == right->callee &&
           left->url == right->url && left->reason == right->reason &&
           left->symptom == right->symptom;
}

struct tally {
    GHashTable *numbers; /* a row to its index */
    GArray *rows;
};

static struct tally tally_new(void)
{
    return (struct tally){g_hash_table_new_full(hash_row, rows_are_equal, g_free, NULL),
                          g_array_new(FALSE, FALSE, sizeof(struct call_site_row))};
}

/* Adds the row to the first one that had an equal key. */
static void tally_add_by(struct tally *tally, struct call_site_row key, struct call_site_row row)
{
    gpointer index = NULL;

    if (g_hash_table_lookup_extended(tally->numbers, &key, NULL, &index)) {
        struct call_site_row *first =
            &g_array_index(tally->rows, struct call_site_row, GPOINTER_TO_UINT(index));

        amount_add(&first->amount, row.amount);
        first->reason = first->reason ? first->reason : row.reason;
        return;
    }

    g_hash_table_insert(tally->numbers, g_memdup2(&key, sizeof key), number_key(tally->rows->len));
    g_array_append_val(tally->rows, row);
}

static void tally_add(struct tally *tally, struct call_site_row row)
{
    tally_add_by(tally, row, row);
}

static int compare_rows(gconstpointer left, gconstpointer right, gpointer order)
{
    return compare_amounts(((const struct call_site_row *)left)->amount,
                           ((const struct call_site_row *)right)->amount, order);
}

static GArray *tally_finish(struct tally *tally, enum summary_order order)
{
    g_hash_table_unref(tally->numbers);
    g_array_sort_with_data(tally->rows, compare_rows, &order);
    return tally->rows;
}

/* The innermost frame of the program's own, or else of the runtime's; no function if neither. */
static struct call_site_row find_call_site(const struct profile *profile, uint32_t stack)
{
    struct call_site_row innermost = {0};
    const struct function *callee = NULL;

    for (; stack != TRIE_ROOT; stack = stack_parent(profile, stack)) {
        const struct frame *frame = profile_frame(profile, stack_frame(profile, stack));
        const struct function *function = profile_function(profile, frame->function);

        /* A missing frame may be the caller. */
        if (frame->function == LABEL_CALLER_LOST || frame->function == LABEL_UNKNOWN)
            break;
        if (function->kind != FUNCTION_JS)
            continue;
        if (!function->is_runtime)
            return (struct call_site_row){.function = function,
                                          .url = frame->url,
                                          .position = frame->position,
                                          .callee = callee};

        if (!callee)
            innermost = (struct call_site_row){
                .function = function, .url = frame->url, .position = frame->position};
        callee = function;
    }

    return innermost;
}

/* Most stacks without JavaScript come again soon, and each takes a walk to its root. */
static struct call_site_row find_call_site_once(const struct profile *profile, uint32_t stack,
                                                uint32_t stacks_without[REMEMBERED_STACKS])
{
    uint32_t *remembered = &stacks_without[stack % REMEMBERED_STACKS];

    if (*remembered == stack)
        return (struct call_site_row){0};

    struct call_site_row row = find_call_site(profile, stack);

    if (!row.function)
        *remembered = stack;
    return row;
}

GArray *call_sites_of_samples(const struct profile *profile, sample_classifier *classify,
                              enum summary_order order)
{
    g_autofree uint32_t *stacks_without = g_new0(uint32_t, REMEMBERED_STACKS);
    struct tally tally = tally_new();

    for (guint i = 0; i < profile->threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(profile->threads, i);

        for (guint j = 0; j < thread->samples->len; j++) {
            const struct sample *sample = thread_sample(thread, j);
            struct call_site_row row = find_call_site_once(profile, sample->stack, stacks_without);

            row.amount = (struct amount){1, sample->weight};
            if (row.function && classify(profile, thread, j, &row))
                tally_add(&tally, row);
        }
    }

    return tally_finish(&tally, order);
}

GArray *call_sites_merge_columns(const GArray *rows)
{
    struct tally tally = tally_new();

    for (guint i = 0; i < rows->len; i++) {
        struct call_site_row row = g_array_index(rows, struct call_site_row, i);
        struct call_site_row key = row;

        key.position.column = 0;
        key.reason = NULL;
        tally_add_by(&tally, key, row);
    }

    return tally_finish(&tally, ORDER_BY_WEIGHT);
}

static bool calls_runtime(const struct profile *profile G_GNUC_UNUSED,
                          const struct thread *thread G_GNUC_UNUSED, size_t index G_GNUC_UNUSED,
                          struct call_site_row *row)
{
    return row->callee != NULL;
}

GArray *call_sites_of_runtime_samples(const struct profile *profile, enum summary_order order)
{
    return call_sites_of_samples(profile, calls_runtime, order);
}

GArray *call_sites_of_blocks(const struct profile *profile)
{
    struct tally tally = tally_new();

    for (guint i = 0; i < profile->threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(profile->threads, i);

        for (guint j = 0; j < thread->blocks->len; j++) {
            const struct block *block = &g_array_index(thread->blocks, struct block, j);
            struct call_site_row row = find_call_site(profile, block->stack);

            row.reason = block->reason;
            row.amount = (struct amount){1, block->duration_ns};
            if (row.function && block->duration_ns)
                tally_add(&tally, row);
        }
    }

    return tally_finish(&tally, ORDER_BY_WEIGHT);
}

uint64_t thread_idle_ns(const struct profile *profile, const struct thread *thread)
{
    uint64_t idle = 0;

    for (guint i = 0; i < thread->blocks->len; i++) {
        const struct block *block = &g_array_index(thread->blocks, struct block, i);

        if (!verdict_of_stack(profile, block->stack).charged_stack)
            idle += block->duration_ns;
    }
    return idle;
}
