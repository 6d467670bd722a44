#include "perfdata/run_queue.h"

#include "base/prefetch.h"

#define PREFETCH_SIZE 192 /* covers a sample up to the start of its call chain */

/* Records that are adjacent in a chunk, and whose times do not decrease. */
struct run {
    uint64_t time; /* of the record at `next` */
    uint64_t sequence;
    const uint8_t *next;
    const uint8_t *end;
    struct chunk *chunk;
};

struct run_queue {
    const struct sources *sources;
    GArray *heap; /* of struct run, earliest first */
    uint64_t run_count;

    struct run growing; /* not in the heap yet; its chunk is NULL if there is none */
    uint64_t growing_last_time;
    struct chunk *spent; /* the reference of a run whose last record is still in use */
};

struct run_queue *run_queue_new(const struct sources *sources)
{
    struct run_queue *queue = g_new0(struct run_queue, 1);

    queue->sources = sources;
    queue->heap = g_array_new(FALSE, FALSE, sizeof(struct run));
    return queue;
}

static struct run *run_at(const struct run_queue *queue, size_t index)
{
    return &g_array_index(queue->heap, struct run, index);
}

void run_queue_free(struct run_queue *queue)
{
    for (size_t i = 0; i < queue->heap->len; i++)
        chunk_unref(run_at(queue, i)->chunk);
    chunk_unref(queue->growing.chunk);
    chunk_unref(queue->spent);

    g_array_unref(queue->heap);
    g_free(queue);
}

size_t run_queue_overhead(const struct run_queue *queue)
{
    return queue->heap->len * sizeof(struct run);
}

static bool is_before(const struct run *a, const struct run *b)
{
    return a->time != b->time ? a->time < b->time : a->sequence < b->sequence;
}

static void finish_growing(struct run_queue *queue)
{
    if (!queue->growing.chunk)
        return;

    size_t index = queue->heap->len;
    g_array_set_size(queue->heap, index + 1);

    for (; index && is_before(&queue->growing, run_at(queue, (index - 1) / 2));
         index = (index - 1) / 2)
        *run_at(queue, index) = *run_at(queue, (index - 1) / 2);

    *run_at(queue, index) = queue->growing;
    queue->growing.chunk = NULL;
}

static void sift_down_first(struct run_queue *queue)
{
    size_t count = queue->heap->len;

    for (size_t index = 0, child = 1; child < count; index = child, child = 2 * child + 1) {
        if (child + 1 < count && is_before(run_at(queue, child + 1), run_at(queue, child)))
            child++;
        if (!is_before(run_at(queue, child), run_at(queue, index)))
            return;

        struct run parent = *run_at(queue, index);
        *run_at(queue, index) = *run_at(queue, child);
        *run_at(queue, child) = parent;
    }
}

void run_queue_push(struct run_queue *queue, const struct record *record, uint64_t time,
                    struct chunk *chunk)
{
    const uint8_t *start = record->body.data - sizeof(struct perf_event_header);
    struct run *run = &queue->growing;

    if (run->chunk != chunk || run->end != start || time < queue->growing_last_time) {
        finish_growing(queue);
        *run = (struct run){
            .time = time,
            .sequence = queue->run_count++,
            .next = start,
            .chunk = chunk_ref(chunk),
        };
    }

    run->end = record->body.data + record->body.size;
    queue->growing_last_time = time;
}

static uint64_t time_at(const struct run_queue *queue, const uint8_t *start)
{
    struct record record = record_at(start);
    uint32_t source = sources_find_record(queue->sources, &record);

    return source == NO_SOURCE ? 0 : record_time(sources_attr(queue->sources, source), &record);
}

bool run_queue_pop(struct run_queue *queue, uint64_t limit, struct record *record)
{
    if (queue->spent)
        chunk_unref(g_steal_pointer(&queue->spent));

    if (queue->growing.chunk && queue->growing.time <= limit)
        finish_growing(queue);
    if (!queue->heap->len || run_at(queue, 0)->time > limit)
        return false;

    struct run *run = run_at(queue, 0);
    *record = record_at(run->next);
    run->next = record->body.data + record->body.size;

    if (run->next == run->end) {
        queue->spent = run->chunk;
        g_array_remove_index_fast(queue->heap, 0);
    } else {
        run->time = time_at(queue, run->next);

        /* A round is larger than the cache, so records have gone cold when their turn comes. */
        struct bytes body = record_at(run->next).body;
        prefetch_bytes((struct bytes){body.data + body.size, PREFETCH_SIZE});
    }

    sift_down_first(queue);
    return true;
}
