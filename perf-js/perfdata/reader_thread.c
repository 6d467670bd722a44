#include "perfdata/reader_thread.h"

#include "base/prefetch.h"
#include "perfdata/event_copy.h"

/* Small enough to pass from one core to the other through the cache. */
#define BATCH_SIZE (128 << 10)
#define BATCH_COUNT 24

/* For fewer, the copies cost more than the thread saves. */
#define EVENTS_WITHOUT_THREAD 8192

/* A sample that is joined with its deferred chain is made of two records. */
#define LARGEST_COPY (sizeof(struct event_copy) + 2 * (size_t)UINT16_MAX)

struct batch {
    bool is_last;
    bool has_percent;
    unsigned percent;
    size_t size;
    uint8_t copies[BATCH_SIZE + LARGEST_COPY];
};

struct handover {
    struct perfdata *data;
    GAsyncQueue *empty;
    GAsyncQueue *full;
    GError **error;
};

static gpointer fill_batches(gpointer data)
{
    struct handover *handover = data;
    struct event event;

    for (bool has_more = true; has_more;) {
        struct batch *batch = g_async_queue_pop(handover->empty);

        for (batch->size = 0;
             batch->size < BATCH_SIZE &&
             (has_more = perfdata_next(handover->data, &event, handover->error));) {
            struct event_copy *copy = (struct event_copy *)(batch->copies + batch->size);

            event_copy_fill(copy, &event);
            batch->size += copy->size;
        }

        batch->is_last = !has_more;
        batch->has_percent = perfdata_percent_read(handover->data, &batch->percent);
        g_async_queue_push(handover->full, batch);
    }
    return NULL;
}

static void pass_events(const struct batch *batch, void (*take)(void *, const struct event *),
                        void *context)
{
    for (size_t offset = 0; offset < batch->size;) {
        const struct event_copy *copy = (const struct event_copy *)(batch->copies + offset);

        take(context, &copy->event);
        offset += copy->size;
    }
}

static void visit_batch(const struct batch *batch, const struct event_visitor *visitor)
{
    prefetch_bytes((struct bytes){batch->copies, batch->size});
    pass_events(batch, visitor->prefetch, visitor->context);
    pass_events(batch, visitor->visit, visitor->context);

    if (batch->has_percent)
        visitor->show_progress(visitor->context, batch->percent);
}

/* Visits all the rest, unless no thread can be had. */
static bool visit_with_thread(struct perfdata *data, const struct event_visitor *visitor,
                              GError **error)
{
    g_autoptr(GAsyncQueue) empty = g_async_queue_new_full(g_free);
    g_autoptr(GAsyncQueue) full = g_async_queue_new();
    struct handover handover = {data, empty, full, error};

    for (size_t i = 0; i < BATCH_COUNT; i++)
        g_async_queue_push(empty, g_new(struct batch, 1));

    GThread *reader = g_thread_try_new("reader", fill_batches, &handover, NULL);
    if (!reader)
        return false;

    for (bool is_last = false; !is_last;) {
        struct batch *batch = g_async_queue_pop(full);

        visit_batch(batch, visitor);
        is_last = batch->is_last;
        g_async_queue_push(empty, batch);
    }

    g_thread_join(reader);
    return true;
}

bool perfdata_visit_events(struct perfdata *data, const struct event_visitor *visitor,
                           GError **error)
{
    GError *failure = NULL;
    struct event event;

    for (size_t count = 1; perfdata_next(data, &event, &failure); count++) {
        visitor->visit(visitor->context, &event);
        if (count == EVENTS_WITHOUT_THREAD && visit_with_thread(data, visitor, &failure))
            break;
    }

    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}
