#include "code/jitdump.h"

#include "base/mapped_file.h"
#include "base/units.h"
#include "format/jitdump.h"

#include <inttypes.h>

#define START_TOLERANCE NANOSECONDS_PER_SECOND
/* The specification says 2, for the same layout that perf calls 1. */
#define NEWEST_VERSION 2

#define SAME_FILE_AS_BEFORE "\xff"

struct jitdump {
    struct feed feed;
    struct mapped_file file;
    struct warnings *warnings;
    GPtrArray *codes;
    struct bytes debug_info; /* it comes before the code that it is for */
    uint64_t offset;         /* of the next record */
    uint64_t last_time;
    bool follows;
    bool has_ended;
};

static bool read_load(struct jitdump *dump, struct bytes record, struct change *change)
{
    struct reader reader = reader_of(record);
    struct jitdump_code_load load;

    reader_copy(&reader, &load, sizeof load);
    const char *name = reader_string(&reader);
    if (reader.failed || load.size > reader.left)
        return false;

    struct code *code = g_new(struct code, 1);
    *code = (struct code){
        .origin = CODE_GENERATED,
        .name = {(const uint8_t *)name, strlen(name)},
        .instructions = bytes_slice(record, record.size - load.size, load.size),
        .size = load.size,
    };
    if (bytes_u64(dump->debug_info, 0) == load.address)
        code->debug_info = dump->debug_info;
    dump->debug_info = (struct bytes){0};
    g_ptr_array_add(dump->codes, code);

    change->type = CHANGE_ADD;
    change->add.address = load.address;
    change->add.code = code;
    return true;
}

static bool read_move(struct bytes record, struct change *change)
{
    struct reader reader = reader_of(record);
    struct jitdump_code_move move;

    reader_copy(&reader, &move, sizeof move);
    change->type = CHANGE_MOVE;
    change->move.old_address = move.old_address;
    change->move.new_address = move.new_address;
    change->move.size = move.size;
    return !reader.failed;
}

static bool stop_at_damage(struct jitdump *dump, struct change *change)
{
    warnings_add(dump->warnings,
                 "%s is cut or damaged at byte %" PRIu64 ": generated code that ran after that "
                 "point is reported as unknown",
                 dump->file.path, dump->offset);

    dump->has_ended = true;
    *change = (struct change){.type = CHANGE_STOP, .time = dump->last_time};
    return true;
}

/* A dump can also end with no more of a header than its type and a size of 0. */
static bool is_cut_in_header(struct jitdump *dump)
{
    struct reader reader = reader_of(
        mapped_file_slice(&dump->file, dump->offset, offsetof(struct jitdump_record, time)));

    reader_u32(&reader);
    uint32_t size = reader_u32(&reader);
    return dump->offset != dump->file.bytes.size && (reader.failed || size);
}

static bool next_change(struct feed *feed, struct change *change)
{
    struct jitdump *dump = (struct jitdump *)feed;
    struct jitdump_record header;

    while (!dump->has_ended) {
        struct reader reader =
            reader_of(mapped_file_slice(&dump->file, dump->offset, sizeof header));

        if (!reader_copy(&reader, &header, sizeof header))
            return !dump->follows && is_cut_in_header(dump) && stop_at_damage(dump, change);
        if (!header.size)
            return false;

        struct bytes record = mapped_file_slice(&dump->file, dump->offset, header.size);
        if (!record.size && dump->follows)
            return false;

        bool is_whole = record.size >= sizeof header;
        if (is_whole && header.type == JITDUMP_CODE_LOAD)
            is_whole = read_load(dump, record, change);
        else if (is_whole && header.type == JITDUMP_CODE_MOVE)
            is_whole = read_move(record, change);
        else if (is_whole && header.type == JITDUMP_DEBUG_INFO)
            dump->debug_info = bytes_slice(record, sizeof header, record.size - sizeof header);
        if (!is_whole)
            return stop_at_damage(dump, change);

        dump->offset += header.size;
        if (header.type == JITDUMP_CODE_LOAD || header.type == JITDUMP_CODE_MOVE) {
            change->time = dump->last_time = header.time;
            return true;
        }
    }

    return false;
}

static void free_feed(struct feed *feed)
{
    struct jitdump *dump = (struct jitdump *)feed;

    g_ptr_array_unref(dump->codes);
    mapped_file_close(&dump->file);
    g_free(dump);
}

static bool read_header(struct jitdump *dump, bool *has_monotonic_times, GError **error)
{
    struct reader reader = reader_of(dump->file.bytes);
    struct jitdump_header header;

    if (!reader_copy(&reader, &header, sizeof header))
        return fail(error, "%s is cut inside its header", dump->file.path);
    if (header.magic == GUINT32_SWAP_LE_BE(JITDUMP_MAGIC))
        return fail(error, "%s is from a big-endian machine", dump->file.path);
    if (header.magic != JITDUMP_MAGIC || header.size < sizeof header)
        return fail(error, "%s is not a jitdump", dump->file.path);

    if (header.version > NEWEST_VERSION)
        return fail(error, "%s has jitdump version %u, which perf-js does not know",
                    dump->file.path, header.version);

    dump->offset = header.size;
    *has_monotonic_times = !(header.flags & JITDUMP_FLAG_ARCH_TIMESTAMP);
    return true;
}

struct feed *jitdump_open(const char *path, bool follow, bool *has_monotonic_times,
                          struct warnings *warnings, GError **error)
{
    struct jitdump *dump = g_new0(struct jitdump, 1);

    dump->feed = (struct feed){next_change, free_feed};
    dump->warnings = warnings;
    dump->follows = follow;
    dump->codes = g_ptr_array_new_with_free_func((GDestroyNotify)code_free);

    if (mapped_file_open(&dump->file, path, follow, error) &&
        read_header(dump, has_monotonic_times, error))
        return &dump->feed;

    free_feed(&dump->feed);
    return NULL;
}

static bool is_near(uint64_t left, uint64_t right)
{
    return MAX(left, right) - MIN(left, right) <= START_TOLERANCE;
}

/* V8 puts the time of day in its header, and other engines compile nothing for a while. */
bool jitdump_starts_near(struct feed *feed, uint64_t time)
{
    struct jitdump *dump = (struct jitdump *)feed;
    struct jitdump_record first;
    struct jitdump_header header;
    struct reader records = reader_of(mapped_file_slice(&dump->file, dump->offset, sizeof first));
    struct reader start = reader_of(dump->file.bytes);

    return !reader_copy(&records, &first, sizeof first) || is_near(first.time, time) ||
           (reader_copy(&start, &header, sizeof header) && is_near(header.time, time));
}

struct bytes jitdump_read_to_end(struct feed *feed)
{
    struct jitdump *dump = (struct jitdump *)feed;

    for (struct change change; next_change(feed, &change);)
        continue;
    return mapped_file_slice(&dump->file, 0, dump->offset);
}

bool jitdump_find_line(struct bytes debug_info, uint64_t offset, struct debug_line *line)
{
    struct reader reader = reader_of(debug_info);
    uint64_t address = reader_u64(&reader) + offset;
    const char *file = "";
    bool is_found = false;

    for (uint64_t left = reader_u64(&reader); left > 0; left--) {
        uint64_t entry_address = reader_u64(&reader);
        int32_t number = (int32_t)reader_u32(&reader);
        int32_t discriminator = (int32_t)reader_u32(&reader);
        const char *name = reader_string(&reader);

        if (reader.failed || entry_address > address)
            break;

        file = strcmp(name, SAME_FILE_AS_BEFORE) == 0 ? file : name;
        *line = (struct debug_line){file, MAX(number, 0), MAX(discriminator, 0)};
        is_found = true;
    }

    return is_found;
}
