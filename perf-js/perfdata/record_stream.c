#include "perfdata/record_stream.h"

#include "perfdata/decompressor.h"

#include <inttypes.h>

#define HEADER_SIZE sizeof(struct perf_event_header)
#define MAX_RECORD_TYPE 0xffff /* real ones are under 100, so this leaves room for new ones */

/* The bytes of a chunk that have been filled in and not yet taken. */
struct window {
    struct chunk *chunk;
    size_t start;
    size_t end;
};

enum step {
    STEP_RECORD,
    STEP_NEEDS_MORE,
    STEP_BAD_HEADER,
};

struct record_stream {
    struct record_range range;
    struct chunk_pool *pool;
    struct warnings *warnings;

    uint64_t offset; /* in the input, of the end of `stored` */
    bool has_ended;
    struct window stored;
    struct window unpacked;
    struct decompressor *decompressor; /* NULL until a record needs it */
};

struct record_stream *record_stream_new(const struct record_range *range, struct chunk_pool *pool,
                                        struct warnings *warnings)
{
    struct record_stream *stream = g_new(struct record_stream, 1);

    *stream = (struct record_stream){
        .range = *range,
        .pool = pool,
        .warnings = warnings,
        .offset = range->start,
    };
    return stream;
}

void record_stream_free(struct record_stream *stream)
{
    if (!stream)
        return;

    decompressor_free(stream->decompressor);
    chunk_unref(stream->stored.chunk);
    chunk_unref(stream->unpacked.chunk);
    g_free(stream);
}

bool record_stream_is_compressed(const struct record_stream *stream)
{
    return stream->decompressor;
}

void warn_of_cut(struct warnings *warnings, const struct input *input)
{
    if (warnings)
        warnings_add(warnings, "%s is cut short; using what comes before the cut", input->name);
}

static struct bytes window_bytes(const struct window *window)
{
    if (!window->chunk)
        return (struct bytes){0};
    return (struct bytes){window->chunk->data + window->start, window->end - window->start};
}

/* Makes sure that the rest of any record fits. Only a record that straddles chunks is copied. */
static bool window_make_room(struct window *window, struct chunk_pool *pool, GError **error)
{
    if (window->chunk && CHUNK_SIZE - window->end >= RECORD_MAX_SIZE)
        return true;

    struct chunk *chunk = chunk_new(pool, error);
    if (!chunk)
        return false;

    struct bytes rest = window_bytes(window);
    if (rest.size)
        memcpy(chunk->data, rest.data, rest.size);
    chunk_unref(window->chunk);
    *window = (struct window){.chunk = chunk, .end = rest.size};
    return true;
}

static inline enum step window_take(struct window *window, struct record *record)
{
    struct bytes bytes = window_bytes(window);
    struct reader reader = reader_of(bytes);
    struct perf_event_header header;

    if (!reader_copy(&reader, &header, sizeof header))
        return STEP_NEEDS_MORE;
    if (header.size < sizeof header || header.type > MAX_RECORD_TYPE)
        return STEP_BAD_HEADER;
    if (header.size > bytes.size)
        return STEP_NEEDS_MORE;

    *record = record_at(bytes.data);
    window->start += header.size;
    return STEP_RECORD;
}

/* These two give the number of bytes that they added to their window, or -1. */
static ssize_t read_more(struct record_stream *stream, GError **error)
{
    struct window *window = &stream->stored;

    if (!window_make_room(window, stream->pool, error))
        return -1;

    size_t room = MIN(CHUNK_SIZE - window->end, stream->range.end - stream->offset);
    ssize_t count = input_read(stream->range.input, stream->offset,
                               window->chunk->data + window->end, room, error);
    if (count > 0) {
        window->end += count;
        stream->offset += count;
        stream->range.input->position = stream->offset;
    }
    return count;
}

static ssize_t unpack_more(struct record_stream *stream, GError **error)
{
    struct window *window = &stream->unpacked;

    if (!window_make_room(window, stream->pool, error))
        return -1;

    ssize_t count = decompressor_read(stream->decompressor, window->chunk->data + window->end,
                                      CHUNK_SIZE - window->end, error);
    if (count > 0)
        window->end += count;
    return count;
}

static bool is_compressed_type(uint32_t type)
{
    return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

static void start_unpacking(struct record_stream *stream, const struct record *record)
{
    if (!stream->decompressor)
        stream->decompressor = decompressor_new(stream->range.input->name);
    decompressor_feed(stream->decompressor, record);
}

/* Ends the stream where the input, or its range, has run out. */
static bool reach_end(struct record_stream *stream, bool is_in_payload, GError **error)
{
    struct reader rest = reader_of(window_bytes(&stream->stored));
    bool is_in_record = is_in_payload || rest.left;

    stream->has_ended = true;
    if (is_in_record && stream->offset == stream->range.end)
        return fail(error, "%s is corrupt: a record runs past the end of the data",
                    stream->range.input->name);

    bool is_early = stream->range.end != UNKNOWN_END && stream->offset < stream->range.end;
    if ((is_in_record || is_early) && !stream->range.is_unfinished)
        warn_of_cut(stream->warnings, stream->range.input);

    /* The first part of a compressed record can hold thousands of whole ones. */
    struct perf_event_header header;
    if (reader_copy(&rest, &header, sizeof header) && is_compressed_type(header.type))
        start_unpacking(
            stream, &(struct record){.type = header.type, .body = reader_bytes(&rest, rest.left)});
    return true;
}

/* Passes over the bytes that follow a record without counting towards its size. */
static bool skip_payload(struct record_stream *stream, const struct record *record, GError **error)
{
    struct reader reader = reader_of(record->body);
    uint64_t left = record->type == RECORD_TRACING_DATA ? reader_u32(&reader) : reader_u64(&reader);

    for (;;) {
        size_t size = MIN(left, window_bytes(&stream->stored).size);

        stream->stored.start += size;
        left -= size;
        if (!left)
            return true;

        ssize_t count = read_more(stream, error);
        if (count <= 0)
            return count == 0 && reach_end(stream, true, error);
    }
}

static bool starts_with_text(struct bytes bytes)
{
    for (size_t i = 0; i < HEADER_SIZE; i++) {
        if (!g_ascii_isprint(bytes.data[i]) && !g_ascii_isspace(bytes.data[i]))
            return false;
    }
    return true;
}

static bool reach_bad_header(struct record_stream *stream, GError **error)
{
    struct bytes rest = window_bytes(&stream->stored);
    const char *name = stream->range.input->name;
    uint64_t offset = stream->offset - rest.size;

    stream->has_ended = true;
    if (stream->range.is_unfinished)
        return true;

    if (stream->range.end != UNKNOWN_END || !starts_with_text(rest))
        return fail(error, "%s is corrupt: there is no valid record at byte %" PRIu64, name,
                    offset);

    /* `perf record -o - >file 2>&1` ends the file with perf's own messages. */
    if (stream->warnings)
        warnings_add(stream->warnings,
                     "%s has text in place of records at byte %" PRIu64
                     "; using what comes before it",
                     name, offset);
    return true;
}

/* Takes the next record from what has been fed to the decompressor. Gives 1, 0 if none, or -1. */
static int take_unpacked(struct record_stream *stream, struct record *record, GError **error)
{
    for (;;) {
        enum step step = window_take(&stream->unpacked, record);

        /* perf compresses no metadata, whose memory the file's size is thus left to bound. */
        if (step == STEP_RECORD && record->type >= RECORD_ATTR &&
            record->type != RECORD_FINISHED_ROUND)
            continue;
        if (step == STEP_RECORD)
            return 1;
        if (step == STEP_BAD_HEADER) {
            fail(error, "%s is corrupt: its compressed data holds an invalid record",
                 stream->range.input->name);
            return -1;
        }

        ssize_t count = unpack_more(stream, error);
        if (count <= 0)
            return (int)count;
    }
}

bool record_stream_next(struct record_stream *stream, struct record *record, struct chunk **chunk,
                        GError **error)
{
    for (bool ok = true; ok;) {
        int unpacked = stream->decompressor ? take_unpacked(stream, record, error) : 0;
        if (unpacked) {
            *chunk = stream->unpacked.chunk;
            return unpacked > 0;
        }

        if (stream->has_ended) {
            if (window_bytes(&stream->unpacked).size && !stream->range.is_unfinished)
                warn_of_cut(stream->warnings, stream->range.input);
            return false;
        }

        enum step step = window_take(&stream->stored, record);
        if (step == STEP_BAD_HEADER) {
            ok = reach_bad_header(stream, error);
        } else if (step == STEP_NEEDS_MORE) {
            ssize_t count = read_more(stream, error);
            ok = count > 0 || (count == 0 && reach_end(stream, false, error));
        } else if (is_compressed_type(record->type)) {
            start_unpacking(stream, record);
        } else if (record->type == RECORD_AUXTRACE || record->type == RECORD_TRACING_DATA) {
            ok = skip_payload(stream, record, error);
        } else {
            *chunk = stream->stored.chunk;
            return true;
        }
    }
    return false;
}
