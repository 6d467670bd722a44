#include "profile/stack_queue.h"

/* In words: enough that starting a thread for each batch costs next to nothing. */
#define BATCH_SIZE (256U << 10)

/* A batch is a run of requests: these words, and then the frames. */
enum {
    REQUEST_BASE,
    REQUEST_DROPPED,
    REQUEST_COUNT,
    REQUEST_FRAMES,
};

struct stack_queue {
    GArray *filling;
    uint32_t last_ticket;

    GThread *worker; /* while it runs, it owns the rest */
    GArray *working;
    GArray *stacks; /* by ticket */
    struct trie *trie;
};

struct stack_queue *stack_queue_new(struct trie *trie)
{
    struct stack_queue *queue = g_new(struct stack_queue, 1);

    *queue = (struct stack_queue){
        .filling = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .working = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .stacks = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint32_t)), 1),
        .trie = trie,
    };
    return queue;
}

void stack_queue_free(struct stack_queue *queue)
{
    g_clear_pointer(&queue->worker, g_thread_join);
    g_array_unref(queue->stacks);
    g_array_unref(queue->working);
    g_array_unref(queue->filling);
    g_free(queue);
}

static gpointer work_through_batch(gpointer data)
{
    const struct stack_queue *queue = data;
    struct trie *trie = queue->trie;
    GArray *stacks = queue->stacks;
    const uint32_t *words = (const uint32_t *)queue->working->data;
    size_t size = queue->working->len;

    for (size_t at = 0; at < size; at += REQUEST_FRAMES + words[at + REQUEST_COUNT]) {
        const uint32_t *request = words + at;
        uint32_t stack = g_array_index(stacks, uint32_t, request[REQUEST_BASE]);

        for (uint32_t i = 0; i < request[REQUEST_DROPPED]; i++)
            stack = trie->nodes[stack].parent;
        for (uint32_t i = 0; i < request[REQUEST_COUNT]; i++)
            stack = trie_child(trie, stack, request[REQUEST_FRAMES + i]);
        g_array_append_val(stacks, stack);
    }
    return NULL;
}

static void hand_over_batch(struct stack_queue *queue)
{
    GArray *full = queue->filling;

    g_clear_pointer(&queue->worker, g_thread_join);
    queue->filling = g_array_set_size(queue->working, 0);
    queue->working = full;
}

uint32_t stack_queue_add(struct stack_queue *queue, uint32_t base, uint32_t dropped,
                         const uint32_t *frames, uint32_t count)
{
    guint at = queue->filling->len;

    g_array_set_size(queue->filling, at + REQUEST_FRAMES + count);
    uint32_t *request = &g_array_index(queue->filling, uint32_t, at);

    request[REQUEST_BASE] = base;
    request[REQUEST_DROPPED] = dropped;
    request[REQUEST_COUNT] = count;
    memcpy(request + REQUEST_FRAMES, frames, count * sizeof *frames);

    if (queue->filling->len >= BATCH_SIZE) {
        hand_over_batch(queue);
        queue->worker = g_thread_try_new("stacks", work_through_batch, queue, NULL);
        if (!queue->worker)
            work_through_batch(queue);
    }
    return ++queue->last_ticket;
}

const uint32_t *stack_queue_finish(struct stack_queue *queue)
{
    hand_over_batch(queue);
    work_through_batch(queue);
    return (const uint32_t *)queue->stacks->data;
}
