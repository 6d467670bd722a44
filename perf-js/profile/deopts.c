#include "profile/deopts.h"

#include "base/compare.h"
#include "base/hash.h"

static guint hash_deopt(gconstpointer key)
{
    const struct milestone *deopt = key;

    return hash_finish(hash_add(deopt->frame, (uintptr_t)deopt->reason));
}

static gboolean deopts_are_alike(gconstpointer left_key, gconstpointer right_key)
{
    const struct milestone *left = left_key;
    const struct milestone *right = right_key;

    return left->frame == right->frame && left->function == right->function &&
           left->deopt_kind == right->deopt_kind && left->reason == right->reason;
}

static int compare_rows(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct deopt_row *)right)->count,
                   ((const struct deopt_row *)left)->count);
}

GArray *deopt_rows(const struct profile *profile)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(hash_deopt, deopts_are_alike);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct deopt_row));

    for (guint i = 0; i < profile->milestones->len; i++) {
        struct milestone *deopt = &g_array_index(profile->milestones, struct milestone, i);
        gpointer index;

        if (!deopt->deopt_kind)
            continue;

        if (!g_hash_table_lookup_extended(numbers, deopt, NULL, &index)) {
            index = number_key(rows->len);
            g_hash_table_insert(numbers, deopt, index);
            g_array_append_vals(rows, &(struct deopt_row){.first = deopt}, 1);
        }
        g_array_index(rows, struct deopt_row, GPOINTER_TO_UINT(index)).count++;
    }

    g_array_sort(rows, compare_rows);
    return rows;
}

bool deopt_is_routine(const struct milestone *deopt)
{
    /* "prepare for on stack replacement (OSR)" and "exit from OSR'd inner loop" */
    return strstr(deopt->reason, "OSR") != NULL;
}
