#include "code/side_log.h"

#include "base/units.h"
#include "code/change_queue.h"
#include "code/side_records.h"

#include <inttypes.h>

/* Code that is logged later than this is unknown for the rest of the delay. */
#define MAX_CODE_DELAY (5 * NANOSECONDS_PER_SECOND)

struct side_log {
    struct feed feed;
    struct mapped_file file;
    struct side_log_header header;
    struct side_records records;
    struct warnings *warnings;
    uint64_t offset; /* of the next record */
    uint64_t last_time;
    GSequence *read_ahead; /* a change queue, for an engine that logs code late */
    bool has_ended;
};

static bool stop_at(struct side_log *log, uint64_t time, struct change *change)
{
    log->has_ended = true;
    *change = (struct change){.type = CHANGE_STOP, .time = time};
    return true;
}

static bool stop_at_damage(struct side_log *log, struct change *change)
{
    warnings_add(log->warnings,
                 "%s is cut or damaged at byte %" PRIu64 ": JavaScript that ran after that point "
                 "is reported as unknown",
                 log->file.path, log->offset);
    return stop_at(log, log->last_time, change);
}

static bool reach_end(struct side_log *log, struct change *change)
{
    struct side_log_header header;
    struct reader reader = reader_of(log->file.bytes);

    reader_copy(&reader, &header, sizeof header);
    if (!header.stop_time)
        return false;

    warnings_add(log->warnings,
                 "the agent stopped writing %s (%s): JavaScript that ran after that is reported as "
                 "unknown. Free some space, or raise PERFJS_MAX_SIZE or the file size limit",
                 log->file.path, g_strerror((int)header.stop_errno));
    return stop_at(log, header.stop_time, change);
}

static bool read_change(struct side_log *log, struct change *change)
{
    while (!log->has_ended) {
        struct bytes first_word = mapped_file_slice(&log->file, log->offset, sizeof(uint32_t));
        if (!first_word.size)
            return reach_end(log, change) || (!log->records.follows && stop_at_damage(log, change));

        /* The agent stores the size last, and may be doing so now. */
        uint32_t size = __atomic_load_n((const uint32_t *)first_word.data, __ATOMIC_ACQUIRE);
        if (!size)
            return reach_end(log, change);

        struct bytes bytes = mapped_file_slice(&log->file, log->offset, size);
        struct reader reader = reader_of(bytes);
        struct side_record record;

        if (!reader_copy(&reader, &record, sizeof record) || size % SIDE_LOG_ALIGNMENT)
            return stop_at_damage(log, change);

        change->time = record.time;
        enum side_record_outcome outcome =
            side_records_read(&log->records, record.type, bytes, change);
        if (outcome == SIDE_RECORD_IS_DAMAGED)
            return stop_at_damage(log, change);

        log->offset += size;
        log->last_time = record.time;
        if (outcome == SIDE_RECORD_IS_CHANGE)
            return true;
    }

    return false;
}

static bool next_change(struct feed *feed, struct change *change)
{
    struct side_log *log = (struct side_log *)feed;

    if (!log->records.has_late_code)
        return read_change(log, change);

    while (!change_queue_take(log->read_ahead, log->last_time - MIN(log->last_time, MAX_CODE_DELAY),
                              change)) {
        if (!read_change(log, change))
            return change_queue_take(log->read_ahead, UINT64_MAX, change);
        change_queue_add(log->read_ahead, change);
    }
    return true;
}

static void free_feed(struct feed *feed)
{
    struct side_log *log = (struct side_log *)feed;

    g_sequence_free(log->read_ahead);
    side_records_clear(&log->records);
    mapped_file_close(&log->file);
    g_free(log);
}

static bool read_header(struct side_log *log, GError **error)
{
    struct side_log_header *header = &log->header;
    struct reader reader = reader_of(log->file.bytes);
    size_t magic_size = MIN(reader.left, sizeof header->magic);

    if (magic_size && memcmp(reader.next, SIDE_LOG_MAGIC, magic_size) != 0)
        return fail(error, "%s is not a perf-js log", log->file.path);
    if (!reader_copy(&reader, header, sizeof *header))
        return fail(error, "%s is cut inside its header", log->file.path);
    if (header->version != SIDE_LOG_VERSION)
        return fail(error,
                    "%s has format version %u, and this perf-js reads version %u: upgrade it",
                    log->file.path, header->version, SIDE_LOG_VERSION);
    if (header->size < sizeof *header || header->size % SIDE_LOG_ALIGNMENT)
        return fail(error, "%s has a damaged header", log->file.path);

    log->offset = header->size;
    log->last_time = header->time;
    return true;
}

struct side_log *side_log_open(const char *path, bool follow, struct warnings *warnings,
                               GError **error)
{
    struct side_log *log = g_new0(struct side_log, 1);

    if (!mapped_file_open(&log->file, path, follow, error) || !read_header(log, error)) {
        mapped_file_close(&log->file);
        g_free(log);
        return NULL;
    }

    log->feed = (struct feed){next_change, free_feed};
    log->warnings = warnings;
    log->read_ahead = change_queue_new();
    log->records = (struct side_records){
        .path = log->file.path, .header = &log->header, .follows = follow, .warnings = warnings};
    side_records_init(&log->records);
    return log;
}

struct feed *side_log_feed(struct side_log *log)
{
    return &log->feed;
}

const char *side_log_path(const struct side_log *log)
{
    return log->file.path;
}

const struct side_log_header *side_log_header(const struct side_log *log)
{
    return &log->header;
}

void side_log_find_marker(struct side_log *log, uint64_t low_bits, uint64_t *time)
{
    struct side_record record;

    for (uint64_t offset = log->header.size;; offset += record.size) {
        struct reader reader = reader_of(mapped_file_slice(&log->file, offset, sizeof record));

        if (!reader_copy(&reader, &record, sizeof record) || record.size < sizeof record)
            return;
        if (record.type == SIDE_MARKER && (record.time & CLOCK_MARKER_TIME_MASK) == low_bits) {
            *time = record.time;
            return;
        }
    }
}

struct bytes side_log_read_to_end(struct side_log *log, const char **dump_name)
{
    for (struct change change; next_change(&log->feed, &change);)
        continue;

    *dump_name = log->records.dump_name;
    return mapped_file_slice(&log->file, 0, log->offset);
}

const struct runtime *side_log_runtime(const struct side_log *log)
{
    return &log->records.runtime;
}
