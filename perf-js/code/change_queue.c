#include "code/change_queue.h"

#include "base/compare.h"

GSequence *change_queue_new(void)
{
    return g_sequence_new(g_free);
}

static int compare_times(gconstpointer left, gconstpointer right, gpointer context)
{
    (void)context;
    return COMPARE(((const struct change *)left)->time, ((const struct change *)right)->time);
}

void change_queue_add(GSequence *queue, const struct change *change)
{
    /* A search ends after all that compare equal. */
    g_sequence_insert_before(g_sequence_search(queue, (gpointer)change, compare_times, NULL),
                             g_memdup2(change, sizeof *change));
}

bool change_queue_take(GSequence *queue, uint64_t time, struct change *change)
{
    if (g_sequence_is_empty(queue))
        return false;

    GSequenceIter *first = g_sequence_get_begin_iter(queue);
    const struct change *earliest = g_sequence_get(first);
    if (earliest->time > time)
        return false;

    *change = *earliest;
    g_sequence_remove(first);
    return true;
}
