/*
 * Samples are summed by stack, and then the tree of stacks is walked once. A row's total takes a
 * whole subtree where the row first comes onto the stack, so recursion counts once.
 */
#include "profile/annotation.h"

#include "base/compare.h"
#include "base/hash.h"

enum view {
    VIEW_LINE,
    VIEW_POSITION,
    VIEW_BYTECODE,
    VIEW_CALLER,
    VIEW_WHOLE,
    VIEW_COUNT,
};

/* Finds a row. */
struct slot {
    const struct annotation *annotation;
    enum view view;
    const char *text;
    int32_t numbers[3];

    struct annotation_row *row;
    uint32_t depth; /* how many times the row is on the current stack */
};

struct node {
    struct amount self;
    struct amount subtree;
    const struct frame *caller; /* the nearest JavaScript below it, if that is certain */
};

struct annotator {
    const struct profile *profile;
    GHashTable *annotations; /* by function */
    GHashTable *slots;
    struct node *nodes; /* by stack */
};

static guint hash_slot(gconstpointer key)
{
    const struct slot *slot = key;
    uint64_t hash =
        hash_add(hash_add((uintptr_t)slot->annotation, slot->view), (uintptr_t)slot->text);

    for (size_t i = 0; i < G_N_ELEMENTS(slot->numbers); i++)
        hash = hash_add(hash, (uint32_t)slot->numbers[i]);
    return hash_finish(hash);
}

static gboolean slots_are_equal(gconstpointer left_key, gconstpointer right_key)
{
    const struct slot *left = left_key;
    const struct slot *right = right_key;

    return left->annotation == right->annotation && left->view == right->view &&
           left->text == right->text &&
           memcmp(left->numbers, right->numbers, sizeof left->numbers) == 0;
}

static struct slot *slot_of(struct annotator *annotator, struct annotation *annotation,
                            enum view view, const struct frame *frame)
{
    GPtrArray *const rows[] = {annotation->lines, annotation->positions, annotation->bytecodes,
                               annotation->callers};
    struct slot key = {.annotation = annotation, .view = view};

    if (view == VIEW_BYTECODE) {
        key.text = frame->offset == NO_BYTECODE ? frame->opcode : NULL;
        key.numbers[0] = frame->offset;
        key.numbers[1] = frame->end_offset;
    } else if (view != VIEW_WHOLE) {
        key.text = frame->url;
        key.numbers[0] = frame->position.line;
        key.numbers[1] = view == VIEW_LINE ? 0 : frame->position.column;
        key.numbers[2] = (int32_t)frame->function;
    }

    struct slot *slot = g_hash_table_lookup(annotator->slots, &key);
    if (slot)
        return slot;

    slot = g_memdup2(&key, sizeof key);
    g_hash_table_add(annotator->slots, slot);
    if (view == VIEW_WHOLE) {
        slot->row = &annotation->whole;
    } else {
        slot->row = g_new0(struct annotation_row, 1);
        slot->row->frame = frame;
        g_ptr_array_add(rows[view], slot->row);
    }
    return slot;
}

static const struct frame *top_frame(const struct profile *profile, uint32_t stack)
{
    return profile_frame(profile, stack_frame(profile, stack));
}

/* NULL unless it is wanted. */
static struct annotation *annotation_of(const struct annotator *annotator, uint32_t function)
{
    return g_hash_table_lookup(annotator->annotations,
                               profile_function(annotator->profile, function));
}

static void add_helper(struct annotation_row *row, const struct function *function,
                       struct amount amount)
{
    struct helper_row added = {function, amount};

    if (!row->helpers)
        row->helpers = g_array_new(FALSE, FALSE, sizeof(struct helper_row));

    for (guint i = 0; i < row->helpers->len; i++) {
        struct helper_row *helper = &g_array_index(row->helpers, struct helper_row, i);

        if (helper->function == function) {
            amount_add(&helper->amount, amount);
            return;
        }
    }
    g_array_append_val(row->helpers, added);
}

static void charge_stack(struct annotator *annotator, uint32_t stack)
{
    const struct profile *profile = annotator->profile;
    struct verdict verdict = verdict_of_stack(profile, stack);
    struct amount amount = annotator->nodes[stack].self;

    if (verdict.charged_frame == NO_FRAME)
        return;

    const struct frame *frame = profile_frame(profile, verdict.charged_frame);
    struct annotation *annotation = annotation_of(annotator, frame->function);

    for (enum view view = 0; annotation && view < VIEW_COUNT; view++) {
        if (view == VIEW_CALLER)
            continue;

        struct annotation_row *row = slot_of(annotator, annotation, view, frame)->row;

        amount_add(&row->self, amount);
        amount_add(&row->tiers[frame->tier], amount);
        if (stack != verdict.charged_stack)
            add_helper(row, profile_function(profile, top_frame(profile, stack)->function), amount);
    }
}

static void sum_stacks(struct annotator *annotator)
{
    const struct profile *profile = annotator->profile;
    struct node *nodes = annotator->nodes;

    for (guint i = 0; i < profile->threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(profile->threads, i);

        for (guint j = 0; j < thread->samples->len; j++) {
            const struct sample *sample = thread_sample(thread, j);

            amount_add(&nodes[sample->stack].self, (struct amount){1, sample->weight});
        }
    }

    /* A parent's number is below its child's. */
    for (uint32_t stack = profile->stacks.count - 1; stack != TRIE_ROOT; stack--) {
        struct node *node = &nodes[stack];

        amount_add(&node->subtree, node->self);
        amount_add(&nodes[stack_parent(profile, stack)].subtree, node->subtree);
    }
}

/* Steps onto or off the top frame of a stack. */
static void cross(struct annotator *annotator, uint32_t stack, bool is_entering)
{
    const struct node *node = &annotator->nodes[stack];
    const struct frame *frame = top_frame(annotator->profile, stack);
    struct annotation *annotation = annotation_of(annotator, frame->function);

    for (enum view view = 0; annotation && view < VIEW_COUNT; view++) {
        const struct frame *place = view == VIEW_CALLER ? node->caller : frame;
        if (!place)
            continue;

        struct slot *slot = slot_of(annotator, annotation, view, place);

        if (!is_entering)
            slot->depth--;
        else if (slot->depth++ == 0)
            amount_add(&slot->row->total, node->subtree);
    }
}

static void enter(struct annotator *annotator, uint32_t stack)
{
    const struct profile *profile = annotator->profile;
    uint32_t parent = stack_parent(profile, stack);

    /* A label counts as a caller, since it may stand for JavaScript. */
    if (parent != TRIE_ROOT) {
        const struct frame *below = top_frame(profile, parent);
        bool is_native = profile_function(profile, below->function)->kind == FUNCTION_NATIVE;

        annotator->nodes[stack].caller = is_native ? annotator->nodes[parent].caller : below;
    }

    cross(annotator, stack, true);
    if (annotator->nodes[stack].self.samples)
        charge_stack(annotator, stack);
}

static void walk_tree(struct annotator *annotator)
{
    g_autofree struct trie_links *links = trie_link(&annotator->profile->stacks);
    uint32_t stack = TRIE_ROOT;
    uint32_t next = links[stack].first_child;

    while (next != TRIE_ROOT || stack != TRIE_ROOT) {
        if (next != TRIE_ROOT && !annotator->nodes[next].subtree.samples) {
            next = links[next].next_sibling;
        } else if (next != TRIE_ROOT) {
            stack = next;
            enter(annotator, stack);
            next = links[stack].first_child;
        } else {
            cross(annotator, stack, false);
            next = links[stack].next_sibling;
            stack = stack_parent(annotator->profile, stack);
        }
    }
}

static void add_history(const struct annotator *annotator)
{
    const struct profile *profile = annotator->profile;

    for (guint i = 0; i < profile->milestones->len; i++) {
        struct milestone *milestone = &g_array_index(profile->milestones, struct milestone, i);
        struct annotation *owner = annotation_of(annotator, milestone->function);
        struct annotation *inlined =
            milestone->frame == NO_FRAME
                ? NULL
                : annotation_of(annotator, profile_frame(profile, milestone->frame)->function);

        if (owner)
            g_ptr_array_add(owner->history, milestone);
        if (inlined && inlined != owner)
            g_ptr_array_add(inlined->history, milestone);
    }
}

static const struct annotation_row *row_at(gconstpointer element)
{
    return *(const struct annotation_row *const *)element;
}

static int compare_positions(gconstpointer left_row, gconstpointer right_row, gpointer own_url)
{
    const struct frame *left = row_at(left_row)->frame;
    const struct frame *right = row_at(right_row)->frame;

    if (left->url != right->url) {
        int by_owner = COMPARE(left->url != own_url, right->url != own_url);

        return by_owner ? by_owner : strcmp(left->url, right->url);
    }
    if (left->position.line != right->position.line)
        return COMPARE(left->position.line, right->position.line);
    return COMPARE(left->position.column, right->position.column);
}

static int compare_bytecodes(gconstpointer left_row, gconstpointer right_row)
{
    const struct frame *left = row_at(left_row)->frame;
    const struct frame *right = row_at(right_row)->frame;

    if (left->offset != right->offset)
        return COMPARE(left->offset, right->offset);
    return COMPARE(right->end_offset, left->end_offset);
}

static int compare_totals(gconstpointer left, gconstpointer right)
{
    return COMPARE(row_at(right)->total.weight, row_at(left)->total.weight);
}

static int compare_helpers(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct helper_row *)right)->amount.weight,
                   ((const struct helper_row *)left)->amount.weight);
}

static int compare_times(gconstpointer left, gconstpointer right)
{
    return COMPARE((*(const struct milestone *const *)left)->time,
                   (*(const struct milestone *const *)right)->time);
}

static void sort_rows(const struct annotator *annotator, const GPtrArray *annotations)
{
    GHashTableIter slots;
    gpointer slot = NULL;

    g_hash_table_iter_init(&slots, annotator->slots);
    while (g_hash_table_iter_next(&slots, &slot, NULL)) {
        GArray *helpers = ((struct slot *)slot)->row->helpers;

        if (helpers)
            g_array_sort(helpers, compare_helpers);
    }

    for (guint i = 0; i < annotations->len; i++) {
        struct annotation *annotation = g_ptr_array_index(annotations, i);
        gpointer url = (gpointer)annotation->function->url;

        g_ptr_array_sort_with_data(annotation->lines, compare_positions, url);
        g_ptr_array_sort_with_data(annotation->positions, compare_positions, url);
        g_ptr_array_sort(annotation->bytecodes, compare_bytecodes);
        g_ptr_array_sort(annotation->callers, compare_totals);
        g_ptr_array_sort(annotation->history, compare_times);
    }
}

static void free_row(gpointer data)
{
    struct annotation_row *row = data;

    g_clear_pointer(&row->helpers, g_array_unref);
    g_free(row);
}

static void free_annotation(gpointer data)
{
    struct annotation *annotation = data;

    g_clear_pointer(&annotation->whole.helpers, g_array_unref);
    g_ptr_array_unref(annotation->history);
    g_ptr_array_unref(annotation->callers);
    g_ptr_array_unref(annotation->bytecodes);
    g_ptr_array_unref(annotation->positions);
    g_ptr_array_unref(annotation->lines);
    g_free(annotation);
}

static const struct frame *listed_frame(const struct profile *profile,
                                        const struct function *function, guint index)
{
    return profile_frame(profile, g_array_index(function->listing, uint32_t, index));
}

int32_t function_last_line(const struct profile *profile, const struct function *function)
{
    int32_t last = function->position.line;

    for (guint i = 0; last && function->listing && i < function->listing->len; i++) {
        const struct frame *frame = listed_frame(profile, function, i);

        if (frame->url == function->url)
            last = MAX(last, frame->position.line);
    }
    return last;
}

static struct annotation *start_annotation(struct annotator *annotator,
                                           const struct function *function)
{
    struct annotation *annotation = g_new(struct annotation, 1);

    *annotation = (struct annotation){
        .function = function,
        .first_line = function->position.line,
        .last_line = function_last_line(annotator->profile, function),
        .lines = g_ptr_array_new_with_free_func(free_row),
        .positions = g_ptr_array_new_with_free_func(free_row),
        .bytecodes = g_ptr_array_new_with_free_func(free_row),
        .callers = g_ptr_array_new_with_free_func(free_row),
        .history = g_ptr_array_new(),
    };

    for (guint i = 0; function->listing && i < function->listing->len; i++)
        slot_of(annotator, annotation, VIEW_BYTECODE,
                listed_frame(annotator->profile, function, i));

    g_hash_table_insert(annotator->annotations, (gpointer)function, annotation);
    return annotation;
}

GPtrArray *annotations_of(const struct profile *profile, const struct function *const *functions,
                          size_t count)
{
    GPtrArray *annotations = g_ptr_array_new_with_free_func(free_annotation);
    struct annotator annotator = {
        .profile = profile,
        .annotations = g_hash_table_new(NULL, NULL),
        .slots = g_hash_table_new_full(hash_slot, slots_are_equal, g_free, NULL),
        .nodes = g_new0(struct node, profile->stacks.count),
    };

    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(annotations, start_annotation(&annotator, functions[i]));

    sum_stacks(&annotator);
    walk_tree(&annotator);
    add_history(&annotator);
    sort_rows(&annotator, annotations);

    g_free(annotator.nodes);
    g_hash_table_unref(annotator.slots);
    g_hash_table_unref(annotator.annotations);
    return annotations;
}
