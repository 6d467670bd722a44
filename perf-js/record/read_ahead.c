#include "record/read_ahead.h"

#include "perfdata/event_copy.h"
#include "record/allowances.h"

#include <poll.h>
#include <stdatomic.h>

#define SOURCE_WAIT_MS 40

struct read_ahead {
    struct sampler base;
    struct sampler *source;
    GMutex source_lock;
    GThread *thread;
    atomic_bool is_closing;

    GAsyncQueue *queue; /* of struct event_copy */
    atomic_size_t queued_bytes;
    struct event_copy *given;
};

static void fill_queue(struct read_ahead *reader)
{
    struct event event;

    g_mutex_lock(&reader->source_lock);
    while (reader->queued_bytes < SAMPLER_QUEUE_LIMIT &&
           reader->source->next(reader->source, &event)) {
        struct event_copy *copy = event_copy_new(&event);

        reader->queued_bytes += copy->size;
        g_async_queue_push(reader->queue, copy);
    }
    g_mutex_unlock(&reader->source_lock);
}

static gpointer keep_reading(gpointer data)
{
    struct read_ahead *reader = data;

    raise_priority();

    while (!reader->is_closing) {
        fill_queue(reader);
        reader->source->wait(reader->source, SOURCE_WAIT_MS);
    }
    return NULL;
}

static bool next(struct sampler *base, struct event *event)
{
    struct read_ahead *reader = (struct read_ahead *)base;

    g_free(reader->given);
    reader->given = g_async_queue_try_pop(reader->queue);
    if (!reader->given && reader->is_closing) {
        fill_queue(reader);
        reader->given = g_async_queue_try_pop(reader->queue);
    }
    if (!reader->given)
        return false;

    reader->queued_bytes -= reader->given->size;
    *event = reader->given->event;
    return true;
}

/* Nothing is urgent on this side, and unwinding in batches takes less CPU time. */
static void sleep_through(struct sampler *base G_GNUC_UNUSED, int limit_ms)
{
    poll(NULL, 0, limit_ms);
}

static void set_sampling(struct sampler *base, bool is_on)
{
    struct read_ahead *reader = (struct read_ahead *)base;

    g_mutex_lock(&reader->source_lock);
    reader->source->set_sampling(reader->source, is_on);
    g_mutex_unlock(&reader->source_lock);

    /* From here on next() asks the source itself, so that it misses nothing. */
    if (!is_on)
        reader->is_closing = true;
}

static void free_reader(struct sampler *base)
{
    struct read_ahead *reader = (struct read_ahead *)base;

    reader->is_closing = true;
    g_clear_pointer(&reader->thread, g_thread_join);

    reader->source->free(reader->source);
    g_mutex_clear(&reader->source_lock);
    g_async_queue_unref(reader->queue);
    g_free(reader->given);
    g_free(reader);
}

struct sampler *read_ahead_new(struct sampler *source, GError **error)
{
    struct read_ahead *reader = g_new0(struct read_ahead, 1);

    reader->base = (struct sampler){next, sleep_through, set_sampling, free_reader};
    reader->source = source;
    reader->queue = g_async_queue_new_full(g_free);
    g_mutex_init(&reader->source_lock);
    reader->thread = sampler_start_thread("read-ahead", keep_reading, reader, error);
    if (reader->thread)
        return &reader->base;

    free_reader(&reader->base);
    return NULL;
}
