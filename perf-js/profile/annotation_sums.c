/*
 * Samples are summed by stack, and then the tree of stacks is walked once. A row's total is what
 * the walk passes while the row is on the stack, so recursion counts once.
 */
#include "profile/annotation_sums.h"

#include "base/compare.h"
#include "base/hash.h"

enum view {
    VIEW_LINE,
    VIEW_POSITION,
    VIEW_BYTECODE,
    VIEW_WHOLE,
    VIEW_CALLER, /* the only one that depends on more than the frame */
};

/* Finds a row. */
struct slot {
    const struct annotation *annotation;
    enum view view;
    const char *text;
    int32_t numbers[3];

    struct annotation_row *row;
    uint32_t depth;      /* how many times the row is on the current stack */
    struct amount since; /* the walk's sum when it came on */
};

/* The rows that a frame counts in. Its caller's row is that of the latest visit. */
struct frame_slots {
    struct slot *by_view[VIEW_CALLER + 1];
    const struct frame *caller;
};

/* A stack. Only those that lead to samples are linked. */
struct node {
    struct trie_links links;
    uint32_t self; /* its place in `amounts`, or 0 */
};

/* A frame on the current stack. */
struct step {
    uint32_t stack;
    struct frame_slots *slots; /* NULL unless its function is wanted */
    struct slot *caller_slot;
    const struct frame *calling; /* the nearest frame, from this one outwards, that is not native */
};

struct annotator {
    const struct profile *profile;
    struct annotation *const *annotations; /* by function; NULL unless it is wanted */
    GHashTable *slots;
    struct frame_slots **frame_slots; /* by frame, each made on first use */
    struct node *nodes;               /* by stack */
    GArray *amounts;                  /* of the stacks that were sampled */
    struct amount passed;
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

static GPtrArray *rows_in_view(const struct annotation *annotation, enum view view)
{
    GPtrArray *const rows[] = {
        [VIEW_LINE] = annotation->lines,
        [VIEW_POSITION] = annotation->positions,
        [VIEW_BYTECODE] = annotation->bytecodes,
        [VIEW_CALLER] = annotation->callers,
    };

    return rows[view];
}

static struct slot *slot_of(struct annotator *annotator, struct annotation *annotation,
                            enum view view, const struct frame *frame)
{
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
        g_ptr_array_add(rows_in_view(annotation, view), slot->row);
    }
    return slot;
}

/* NULL unless the frame's function is wanted. */
static struct frame_slots *slots_of_frame(struct annotator *annotator, uint32_t number)
{
    struct frame_slots **slots = &annotator->frame_slots[number];
    const struct frame *frame = profile_frame(annotator->profile, number);
    struct annotation *annotation = annotator->annotations[frame->function];

    if (annotation && !*slots) {
        *slots = g_new0(struct frame_slots, 1);
        for (enum view view = 0; view < VIEW_CALLER; view++)
            (*slots)->by_view[view] = slot_of(annotator, annotation, view, frame);
    }
    return *slots;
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

static void charge_stack(struct annotator *annotator, uint32_t stack, struct amount amount)
{
    const struct profile *profile = annotator->profile;
    struct verdict verdict = verdict_of_stack(profile, stack);

    if (verdict.charged_frame == NO_FRAME)
        return;

    const struct frame_slots *slots = annotator->frame_slots[verdict.charged_frame];

    for (enum view view = 0; slots && view < VIEW_CALLER; view++) {
        struct annotation_row *row = slots->by_view[view]->row;

        amount_add(&row->self, amount);
        amount_add(&row->tiers[profile_frame(profile, verdict.charged_frame)->tier], amount);
        if (stack != verdict.charged_stack)
            add_helper(row, stack_function(profile, stack), amount);
    }
}

static void sum_by_stack(struct annotator *annotator)
{
    const GPtrArray *threads = annotator->profile->threads;
    GArray *amounts = g_array_set_size(annotator->amounts, 1);

    for (guint i = 0; i < threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(threads, i);

        for (guint j = 0; j < thread->samples->len; j++) {
            const struct sample *sample = thread_sample(thread, j);
            struct node *node = &annotator->nodes[sample->stack];

            if (!node->self)
                node->self = g_array_set_size(amounts, amounts->len + 1)->len - 1;
            amount_add(&g_array_index(amounts, struct amount, node->self),
                       (struct amount){1, sample->weight});
        }
    }
}

/* A parent's number is below its child's. */
static void link_sampled_stacks(struct annotator *annotator)
{
    for (uint32_t stack = annotator->profile->stacks.count - 1; stack != TRIE_ROOT; stack--) {
        struct node *node = &annotator->nodes[stack];
        struct node *parent = &annotator->nodes[stack_parent(annotator->profile, stack)];

        if (node->self || node->links.first_child) {
            node->links.next_sibling = parent->links.first_child;
            parent->links.first_child = stack;
        }
    }
}

static void enter_slot(struct slot *slot, struct amount passed)
{
    if (slot && slot->depth++ == 0)
        slot->since = passed;
}

static void leave_slot(struct slot *slot, struct amount passed)
{
    if (slot && --slot->depth == 0)
        amount_add(&slot->row->total, (struct amount){passed.samples - slot->since.samples,
                                                      passed.weight - slot->since.weight});
}

/* A label counts as a caller, since it may stand for JavaScript. */
static struct step enter(struct annotator *annotator, uint32_t stack, const struct frame *caller)
{
    const struct profile *profile = annotator->profile;
    const struct frame *frame = profile_frame(profile, stack_frame(profile, stack));
    struct frame_slots *slots = slots_of_frame(annotator, stack_frame(profile, stack));
    bool is_native = profile_function(profile, frame->function)->kind == FUNCTION_NATIVE;
    uint32_t self = annotator->nodes[stack].self;

    if (slots && slots->caller != caller) {
        struct annotation *annotation = annotator->annotations[frame->function];

        slots->caller = caller;
        slots->by_view[VIEW_CALLER] =
            caller ? slot_of(annotator, annotation, VIEW_CALLER, caller) : NULL;
    }
    for (enum view view = 0; slots && view <= VIEW_CALLER; view++)
        enter_slot(slots->by_view[view], annotator->passed);

    if (self) {
        struct amount amount = g_array_index(annotator->amounts, struct amount, self);

        charge_stack(annotator, stack, amount);
        amount_add(&annotator->passed, amount);
    }

    return (struct step){stack, slots, slots ? slots->by_view[VIEW_CALLER] : NULL,
                         is_native ? caller : frame};
}

static void leave(const struct annotator *annotator, const struct step *step)
{
    for (enum view view = 0; step->slots && view < VIEW_CALLER; view++)
        leave_slot(step->slots->by_view[view], annotator->passed);
    leave_slot(step->caller_slot, annotator->passed);
}

static void walk_tree(struct annotator *annotator)
{
    g_autoptr(GArray) path = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct step)), 1);
    uint32_t next = annotator->nodes[TRIE_ROOT].links.first_child;
    guint depth = 0;

    while (next != TRIE_ROOT || depth) {
        if (path->len == depth + 1)
            g_array_set_size(path, path->len + 1);

        struct step *top = &g_array_index(path, struct step, depth);

        if (next != TRIE_ROOT) {
            top[1] = enter(annotator, next, top->calling);
            next = annotator->nodes[next].links.first_child;
            depth++;
        } else {
            leave(annotator, top);
            next = annotator->nodes[top->stack].links.next_sibling;
            depth--;
        }
    }
}

static int compare_helpers(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct helper_row *)right)->amount.weight,
                   ((const struct helper_row *)left)->amount.weight);
}

static void finish_slot(gpointer data)
{
    struct slot *slot = data;

    if (slot->row->helpers)
        g_array_sort(slot->row->helpers, compare_helpers);
    g_free(slot);
}

void annotations_add_samples(const struct profile *profile, struct annotation *const *by_function)
{
    struct annotator annotator = {
        .profile = profile,
        .annotations = by_function,
        .slots = g_hash_table_new_full(hash_slot, slots_are_equal, finish_slot, NULL),
        .frame_slots = g_new0(struct frame_slots *, profile->frames->len),
        .nodes = g_new0(struct node, profile->stacks.count),
        .amounts = g_array_new(FALSE, TRUE, sizeof(struct amount)),
    };

    sum_by_stack(&annotator);
    link_sampled_stacks(&annotator);
    walk_tree(&annotator);

    g_array_unref(annotator.amounts);
    g_free(annotator.nodes);
    for (guint i = 0; i < profile->frames->len; i++)
        g_free(annotator.frame_slots[i]);
    g_free((gpointer)annotator.frame_slots);
    g_hash_table_unref(annotator.slots);
}
