#include "profile/stack_queue.h"

#define BATCH_WORDS (60U << 10)

/* Deep stacks come in bursts, during which the worker falls behind by this many. */
#define BATCH_COUNT 24

/* A batch is a run of requests: these words, and then the frames. An empty one ends the work. */
enum {
    REQUEST_BASE,
    REQUEST_DROPPED,
    REQUEST_COUNT,
    REQUEST_FRAMES,
};

struct stack_queue {
    GArray *batch; /* the one that is being filled */
    uint32_t last_ticket;

    GAsyncQueue *empty;
    GAsyncQueue *full;
    GThread *worker; /* it starts with the first full batch, and then owns the rest */
    GArray *stacks;  /* by ticket */
    struct trie *trie;
};

struct stack_queue *stack_queue_new(struct trie *trie)
{
    struct stack_queue *queue = g_new(struct stack_queue, 1);

    *queue = (struct stack_queue){
        .empty = g_async_queue_new_full((GDestroyNotify)g_array_unref),
        .full = g_async_queue_new(),
        .stacks = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint32_t)), 1),
        .trie = trie,
    };

    for (size_t i = 0; i < BATCH_COUNT; i++)
        g_async_queue_push(queue->empty, g_array_new(FALSE, FALSE, sizeof(uint32_t)));
    queue->batch = g_async_queue_pop(queue->empty);
    return queue;
}

static void work_through(const struct stack_queue *queue, GArray *batch)
{
    struct trie *trie = queue->trie;
    GArray *stacks = queue->stacks;
    const uint32_t *words = (const uint32_t *)batch->data;
    size_t size = batch->len;

    for (size_t at = 0; at < size; at += REQUEST_FRAMES + words[at + REQUEST_COUNT]) {
        const uint32_t *request = words + at;
        uint32_t stack = g_array_index(stacks, uint32_t, request[REQUEST_BASE]);

        for (uint32_t i = 0; i < request[REQUEST_DROPPED]; i++)
            stack = trie->nodes[stack].parent;
        for (uint32_t i = 0; i < request[REQUEST_COUNT]; i++)
            stack = trie_child(trie, stack, request[REQUEST_FRAMES + i]);
        g_array_append_val(stacks, stack);
    }

    g_array_set_size(batch, 0);
}

static gpointer work(gpointer data)
{
    const struct stack_queue *queue = data;

    for (bool is_last = false; !is_last;) {
        GArray *batch = g_async_queue_pop(queue->full);

        is_last = !batch->len;
        work_through(queue, batch);
        g_async_queue_push_front(queue->empty, batch);
    }
    return NULL;
}

static void stop_worker(struct stack_queue *queue)
{
    if (!queue->worker)
        return;

    g_async_queue_push(queue->full, g_async_queue_pop(queue->empty));
    g_thread_join(g_steal_pointer(&queue->worker));
}

void stack_queue_free(struct stack_queue *queue)
{
    stop_worker(queue);
    g_array_unref(queue->stacks);
    g_async_queue_unref(queue->full);
    g_async_queue_unref(queue->empty);
    g_array_unref(queue->batch);
    g_free(queue);
}

static void hand_over_batch(struct stack_queue *queue)
{
    if (!queue->worker)
        queue->worker = g_thread_try_new("stacks", work, queue, NULL);

    if (queue->worker) {
        g_async_queue_push(queue->full, queue->batch);
        queue->batch = g_async_queue_pop(queue->empty);
    } else {
        work_through(queue, queue->batch);
    }
}

uint32_t stack_queue_add(struct stack_queue *queue, uint32_t base, uint32_t dropped,
                         const uint32_t *frames, uint32_t count)
{
    guint at = queue->batch->len;

    g_array_set_size(queue->batch, at + REQUEST_FRAMES + count);
    uint32_t *request = &g_array_index(queue->batch, uint32_t, at);

    request[REQUEST_BASE] = base;
    request[REQUEST_DROPPED] = dropped;
    request[REQUEST_COUNT] = count;
    memcpy(request + REQUEST_FRAMES, frames, count * sizeof *frames);

    if (queue->batch->len >= BATCH_WORDS)
        hand_over_batch(queue);
    return ++queue->last_ticket;
}

const uint32_t *stack_queue_finish(struct stack_queue *queue)
{
    stop_worker(queue);
    work_through(queue, queue->batch);
    return (const uint32_t *)queue->stacks->data;
}
