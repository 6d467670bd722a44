#include "profile/annotation.h"

#include "base/compare.h"
#include "base/hash.h"
#include "profile/annotation_sums.h"

static void add_history(const struct profile *profile, struct annotation *const *by_function)
{
    for (guint i = 0; i < profile->milestones->len; i++) {
        struct milestone *milestone = &g_array_index(profile->milestones, struct milestone, i);
        struct annotation *owner = by_function[milestone->function];
        struct annotation *inlined =
            milestone->frame == NO_FRAME
                ? NULL
                : by_function[profile_frame(profile, milestone->frame)->function];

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

int compare_frames_by_bytecode(const struct frame *left, const struct frame *right)
{
    return left->offset != right->offset ? COMPARE(left->offset, right->offset)
                                         : COMPARE(right->end_offset, left->end_offset);
}

static int compare_bytecodes(gconstpointer left, gconstpointer right)
{
    return compare_frames_by_bytecode(row_at(left)->frame, row_at(right)->frame);
}

static int compare_totals(gconstpointer left, gconstpointer right)
{
    return COMPARE(row_at(right)->total.weight, row_at(left)->total.weight);
}

static int compare_times(gconstpointer left, gconstpointer right)
{
    return COMPARE((*(const struct milestone *const *)left)->time,
                   (*(const struct milestone *const *)right)->time);
}

static void sort_rows(const struct annotation *annotation)
{
    gpointer url = (gpointer)annotation->function->url;

    g_ptr_array_sort_with_data(annotation->lines, compare_positions, url);
    g_ptr_array_sort_with_data(annotation->positions, compare_positions, url);
    g_ptr_array_sort(annotation->bytecodes, compare_bytecodes);
    g_ptr_array_sort(annotation->callers, compare_totals);
    g_ptr_array_sort(annotation->history, compare_times);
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

static struct annotation *annotation_new(const struct profile *profile,
                                         const struct function *function)
{
    struct annotation *annotation = g_new(struct annotation, 1);

    *annotation = (struct annotation){
        .function = function,
        .first_line = function->position.line,
        .last_line = function_last_line(profile, function),
        .lines = g_ptr_array_new_with_free_func(free_row),
        .positions = g_ptr_array_new_with_free_func(free_row),
        .bytecodes = g_ptr_array_new_with_free_func(free_row),
        .callers = g_ptr_array_new_with_free_func(free_row),
        .history = g_ptr_array_new(),
    };
    return annotation;
}

/* Source maps have changed the functions since they were interned, so only addresses find them. */
static struct annotation **index_by_function(const struct profile *profile,
                                             const GPtrArray *annotations)
{
    g_autoptr(GHashTable) wanted = number_table_new(NULL);
    struct annotation **index = g_new(struct annotation *, profile->functions->len);

    for (guint i = 0; i < annotations->len; i++) {
        struct annotation *annotation = g_ptr_array_index(annotations, i);

        g_hash_table_insert(wanted, (gpointer)annotation->function, annotation);
    }

    for (guint i = 0; i < profile->functions->len; i++)
        index[i] = g_hash_table_lookup(wanted, profile_function(profile, i));
    return index;
}

GPtrArray *annotations_of(const struct profile *profile, const struct function *const *functions,
                          size_t count)
{
    GPtrArray *annotations = g_ptr_array_new_with_free_func(free_annotation);

    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(annotations, annotation_new(profile, functions[i]));

    g_autofree struct annotation **by_function = index_by_function(profile, annotations);

    annotations_add_samples(profile, by_function);
    add_history(profile, by_function);
    for (size_t i = 0; i < count; i++)
        sort_rows(g_ptr_array_index(annotations, i));
    return annotations;
}
