/*
 * Each file has a horizon: a time that none of its unread records precedes. Queued records up to
 * the earliest horizon can go out, and when none is left the file with that horizon is read on.
 *
 * perf empties its rings in rounds, and whatever it finds in one round is newer than all that it
 * had found two rounds before. That gives the horizon of most files. A file without rounds (from
 * --threads or perf inject) is scanned once beforehand for the earliest time after each batch.
 */
#include "perfdata/timeline.h"

#include "perfdata/run_queue.h"

#define BATCH_RECORDS 128
#define NO_MORE_RECORDS UINT64_MAX

#define MEGABYTE ((size_t)1 << 20)
#define MAX_LOOK_AHEAD (256 * MEGABYTE)
#define MAX_WAITING (2048 * MEGABYTE)

struct lane {
    struct input *input;
    struct record_stream *stream;
    uint64_t horizon;

    uint64_t latest_time;
    uint64_t latest_at_round[2]; /* at the end of the last round, and of the one before */

    GArray *batch_horizons; /* the horizon before each batch, or NULL if there are rounds */
    size_t batches_read;
};

struct timeline {
    const struct sources *sources;
    record_observer observer;
    void *context;
    struct warnings *warnings;

    struct chunk_pool pool;
    struct run_queue *queue;
    GPtrArray *lanes;
    struct lane *slowest; /* the first of those with the earliest horizon */
    bool has_seen_sample;
};

static void lane_free(void *pointer)
{
    struct lane *lane = pointer;

    record_stream_free(lane->stream);
    g_clear_pointer(&lane->batch_horizons, g_array_unref);
    g_free(lane);
}

struct timeline *timeline_new(const struct sources *sources, record_observer observer,
                              void *context, struct warnings *warnings)
{
    struct timeline *timeline = g_new(struct timeline, 1);

    *timeline = (struct timeline){
        .sources = sources,
        .observer = observer,
        .context = context,
        .warnings = warnings,
        .queue = run_queue_new(sources),
        .lanes = g_ptr_array_new_with_free_func(lane_free),
    };
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    g_ptr_array_unref(timeline->lanes);
    run_queue_free(timeline->queue);
    chunk_pool_clear(&timeline->pool);
    g_free(timeline);
}

static bool is_ordered_type(uint32_t type)
{
    return record_type_is_event(type) || type == RECORD_CALLCHAIN_DEFERRED;
}

/* False means that the record is of no known source. */
static bool find_time(const struct timeline *timeline, const struct record *record, uint64_t *time)
{
    uint32_t source = sources_find_record(timeline->sources, record);

    if (source == NO_SOURCE)
        return false;

    *time = record_time(sources_attr(timeline->sources, source), record);
    return true;
}

/* Gives NULL as soon as it meets a round. Damage ends the scan, for the real read to report. */
static GArray *scan_batch_horizons(struct timeline *timeline, const struct record_range *range)
{
    g_autoptr(GArray) horizons = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    struct record_stream *stream = record_stream_new(range, &timeline->pool, NULL);
    struct record record;
    struct chunk *chunk = NULL;

    for (size_t count = 0; record_stream_next(stream, &record, &chunk, NULL); count++) {
        if (record.type == RECORD_FINISHED_ROUND) {
            record_stream_free(stream);
            return NULL;
        }

        /* perf ends a file with totals of lost samples at time 0. They must hold nothing back. */
        uint64_t time = NO_MORE_RECORDS - 1;
        if (is_ordered_type(record.type) && record.type != PERF_RECORD_LOST_SAMPLES)
            find_time(timeline, &record, &time);

        if (count % BATCH_RECORDS == 0)
            g_array_append_val(horizons, time);
        uint64_t *earliest = &g_array_index(horizons, uint64_t, horizons->len - 1);
        *earliest = MIN(*earliest, time);
    }
    record_stream_free(stream);
    range->input->position = range->start;

    uint64_t *times = (uint64_t *)horizons->data;
    for (size_t i = horizons->len; i > 1; i--)
        times[i - 2] = MIN(times[i - 2], times[i - 1]);
    return g_steal_pointer(&horizons);
}

void timeline_add(struct timeline *timeline, const struct record_range *range)
{
    struct lane *lane = g_new0(struct lane, 1);

    lane->input = range->input;
    lane->stream = record_stream_new(range, &timeline->pool, timeline->warnings);

    /* In pipe mode the sources, and so the places of times, are not known yet. */
    if (range->input->is_seekable && timeline->sources->list->len)
        lane->batch_horizons = scan_batch_horizons(timeline, range);

    g_ptr_array_add(timeline->lanes, lane);
    timeline->slowest = g_ptr_array_index(timeline->lanes, 0);
}

static void finish_round(struct lane *lane)
{
    /* The compressor can hold back the end of one round until the next. */
    lane->horizon = lane->latest_at_round[record_stream_is_compressed(lane->stream) ? 1 : 0];
    lane->latest_at_round[1] = lane->latest_at_round[0];
    lane->latest_at_round[0] = lane->latest_time;
}

static bool accept_record(struct timeline *timeline, struct lane *lane, const struct record *record,
                          struct chunk *chunk, GError **error)
{
    if (record->type == RECORD_FINISHED_ROUND) {
        finish_round(lane);
        return true;
    }

    if (!record_type_is_event(record->type) && !timeline->observer(timeline->context, record))
        return fail(error, "%s is corrupt: a record of type %u is malformed", lane->input->name,
                    record->type);
    if (!is_ordered_type(record->type))
        return true;

    uint64_t time = 0;
    if (!find_time(timeline, record, &time)) {
        warnings_add(timeline->warnings,
                     "%s has records of an event that it does not describe; they are left out",
                     lane->input->name);
        return true;
    }

    run_queue_push(timeline->queue, record, time, chunk);
    lane->latest_time = MAX(lane->latest_time, time);
    timeline->has_seen_sample |= record->type == PERF_RECORD_SAMPLE;
    return true;
}

static size_t waiting_size(const struct timeline *timeline)
{
    /* Each file has up to two chunks that it is filling, however little is waiting. */
    size_t filling = MIN(timeline->pool.used_count, 2 * (size_t)timeline->lanes->len);

    return (timeline->pool.used_count - filling) * CHUNK_SIZE + run_queue_overhead(timeline->queue);
}

static void find_slowest(struct timeline *timeline)
{
    timeline->slowest = g_ptr_array_index(timeline->lanes, 0);

    for (size_t i = 1; i < timeline->lanes->len; i++) {
        struct lane *lane = g_ptr_array_index(timeline->lanes, i);

        if (lane->horizon < timeline->slowest->horizon)
            timeline->slowest = lane;
    }
}

/* Reads on in the slowest file. False means that all have ended, or a failure. */
static bool read_batch(struct timeline *timeline, GError **error)
{
    struct lane *lane = timeline->slowest;

    if (lane->horizon == NO_MORE_RECORDS)
        return false;
    if (waiting_size(timeline) > MAX_WAITING)
        return fail(error,
                    "%s needs more than %zu MB of memory to be put in time order; it is corrupt, "
                    "or needs recording with a smaller -m",
                    lane->input->name, MAX_WAITING / MEGABYTE);

    GError *failure = NULL;
    struct record record;
    struct chunk *chunk = NULL;
    size_t count = 0;

    while (count < BATCH_RECORDS && record_stream_next(lane->stream, &record, &chunk, &failure) &&
           accept_record(timeline, lane, &record, chunk, &failure))
        count++;

    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }

    if (count < BATCH_RECORDS)
        lane->horizon = NO_MORE_RECORDS;
    else if (lane->batch_horizons && ++lane->batches_read < lane->batch_horizons->len)
        lane->horizon = g_array_index(lane->batch_horizons, uint64_t, lane->batches_read);

    find_slowest(timeline);
    return true;
}

bool timeline_read_preamble(struct timeline *timeline, GError **error)
{
    while (!timeline->has_seen_sample && timeline->slowest->horizon == 0) {
        if (!read_batch(timeline, error))
            return false;
    }
    return true;
}

bool timeline_next(struct timeline *timeline, struct record *record, GError **error)
{
    while (!run_queue_pop(timeline->queue, timeline->slowest->horizon, record)) {
        if (!read_batch(timeline, error))
            return false;
    }
    return true;
}

bool timeline_look_ahead(struct timeline *timeline, GError **error)
{
    return waiting_size(timeline) < MAX_LOOK_AHEAD && read_batch(timeline, error);
}
