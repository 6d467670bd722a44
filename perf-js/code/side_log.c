#include "code/side_log.h"

#include "base/mapped_file.h"
#include "base/text.h"
#include "base/units.h"
#include "code/bytecode_names.h"
#include "code/change_queue.h"
#include "code/origin_table.h"
#include "format/jitdump.h"

#include <inttypes.h>

/* Code that is logged later than this is unknown for the rest of the delay. */
#define MAX_CODE_DELAY (5 * NANOSECONDS_PER_SECOND)

/* What an id stands for: one of the two. */
struct object {
    struct script *script;
    struct code *code;
};

struct side_log {
    struct feed feed;
    struct mapped_file file;
    struct mapped_file dump;
    const char *dump_name; /* NULL unless `dump` is open */
    struct side_log_header header;
    struct runtime runtime;
    struct warnings *warnings;
    GArray *objects; /* of struct object, by id */
    uint64_t offset; /* of the next record */
    uint64_t last_time;
    struct origin_table *origins;
    GHashTable *bytecode_names;
    GSequence *read_ahead; /* a change queue; NULL unless the engine logs code late */
    bool follows;
    bool has_ended;
};

/* One record, being parsed. */
struct parse {
    struct bytes record;
    bool damaged;
};

static void parse_fields(struct parse *parse, void *fields, size_t size)
{
    struct reader reader = reader_of(parse->record);

    parse->damaged |= !reader_copy(&reader, fields, size);
}

static struct bytes parse_blob(struct parse *parse, struct side_blob blob)
{
    struct bytes bytes = bytes_slice(parse->record, blob.offset, blob.size);

    parse->damaged |= bytes.size != blob.size;
    return bytes;
}

static struct object find_object(const struct side_log *log, uint32_t id)
{
    return id < log->objects->len ? g_array_index(log->objects, struct object, id)
                                  : (struct object){0};
}

static struct code *find_bytecode(const struct side_log *log, uint32_t id)
{
    struct code *code = find_object(log, id).code;

    return code && code->origin == CODE_BYTECODE ? code : NULL;
}

static void add_object(struct side_log *log, struct parse *parse, uint32_t id, struct object object)
{
    parse->damaged |= id != log->objects->len;
    g_array_append_val(log->objects, object);
}

static void clear_object(gpointer data)
{
    struct object *object = data;

    g_free(object->script);
    code_free(object->code);
}

static bool open_own_dump(struct side_log *log, const char *path, GError **error)
{
    struct jitdump_header header;

    if (!mapped_file_open(&log->dump, path, log->follows, error))
        return false;

    struct reader reader = reader_of(log->dump.bytes);
    reader_copy(&reader, &header, sizeof header);
    if (header.time == log->header.time && header.padding == (uint32_t)log->header.id)
        return true;

    mapped_file_close(&log->dump);
    return fail(error, "%s is from another process", path);
}

static void read_engine(struct side_log *log, struct parse *parse)
{
    struct side_engine engine;

    parse_fields(parse, &engine, sizeof engine);
    log->runtime.name = text_intern(parse_blob(parse, engine.name));
    log->runtime.version = text_intern(parse_blob(parse, engine.version));
    log->runtime.bytecode_header_size = engine.bytecode_header_size;
    if (engine.logs_code_late && !log->read_ahead)
        log->read_ahead = change_queue_new();

    const char *dump_name = text_intern(parse_blob(parse, engine.dump_path));
    if (!*dump_name || log->dump.path)
        return;

    g_autofree char *folder = g_path_get_dirname(log->file.path);
    g_autofree char *path = g_build_filename(folder, dump_name, NULL);
    g_autoptr(GError) error = NULL;

    if (open_own_dump(log, path, &error))
        log->dump_name = dump_name;
    else
        warnings_add(log->warnings,
                     "%s. Without that jitdump more samples lose their caller: copy it along with "
                     "its .log file",
                     error->message);
}

static void read_note(struct side_log *log, struct parse *parse)
{
    struct side_note note;

    parse_fields(parse, &note, sizeof note);
    const char *text = text_intern(parse_blob(parse, note.text));

    if (!parse->damaged)
        warnings_add(log->warnings, "%s", text);
}

static void read_opcodes(struct side_log *log, struct parse *parse)
{
    struct side_opcodes opcodes;

    parse_fields(parse, &opcodes, sizeof opcodes);
    log->runtime.opcode_names = text_intern(parse_blob(parse, opcodes.names));
    log->runtime.opcode_sizes = parse_blob(parse, opcodes.sizes);
}

static void read_script(struct side_log *log, struct parse *parse)
{
    struct side_script fields;
    struct script *script = g_new(struct script, 1);

    parse_fields(parse, &fields, sizeof fields);
    *script = (struct script){
        .name = text_intern(parse_blob(parse, fields.name)),
        .isolate = fields.isolate,
        .engine_id = fields.engine_id,
        .line_offset = fields.line_offset,
        .column_offset = fields.column_offset,
        .line_ends = parse_blob(parse, fields.line_ends),
        .source_url =
            fields.source_url.size ? text_intern(parse_blob(parse, fields.source_url)) : NULL,
        .length = fields.length,
        .fingerprint = fields.fingerprint,
        .log_id = log->header.id,
        .spool_offset = fields.spool_offset,
        .spool_unit_size = fields.spool_unit_size,
    };
    add_object(log, parse, fields.id, (struct object){.script = script});
}

static void read_bytecode(struct side_log *log, struct parse *parse, struct change *change)
{
    struct side_bytecode fields;
    struct code *code = g_new(struct code, 1);

    parse_fields(parse, &fields, sizeof fields);
    *code = (struct code){
        .origin = CODE_BYTECODE,
        .name = parse_blob(parse, fields.name),
        .instructions = parse_blob(parse, fields.bytes),
        .size = fields.bytes.size,
        .runtime = &log->runtime,
        .script = find_object(log, fields.script).script,
        .positions = parse_blob(parse, fields.positions),
    };
    add_object(log, parse, fields.id, (struct object){.code = code});
    bytecode_names_complete(log->bytecode_names, code);
    origin_table_add_bytecode(log->origins, fields.address, code);

    change->type = CHANGE_ADD;
    change->add.address = fields.address;
    change->add.code = code;
}

static void read_inlinings(const struct side_log *log, struct bytes table, struct code *code)
{
    struct reader reader = reader_of(table);

    code->inlining_count = (uint32_t)(table.size / sizeof(struct side_inlining));
    code->inlinings = g_new(struct inlining, code->inlining_count);

    for (uint32_t i = 0; i < code->inlining_count; i++) {
        struct side_inlining entry;

        reader_copy(&reader, &entry, sizeof entry);
        code->inlinings[i] =
            (struct inlining){entry.call_position, find_bytecode(log, entry.bytecode)};
    }
}

static void read_instructions(struct side_log *log, uint64_t offset, struct code *code)
{
    code->instructions = mapped_file_slice(&log->dump, offset, code->size);

    if (code->instructions.size != code->size)
        warnings_add(log->warnings,
                     "%s lacks some of the code that its log describes, so more samples lose their "
                     "caller: copy it again",
                     log->dump.path);
}

static void read_code(struct side_log *log, struct parse *parse, struct change *change)
{
    struct side_code fields;
    struct code *code = g_new(struct code, 1);

    parse_fields(parse, &fields, sizeof fields);
    *code = (struct code){
        .origin = CODE_GENERATED,
        .name = parse_blob(parse, fields.name),
        .size = fields.size,
        .runtime = &log->runtime,
        .script = find_object(log, fields.script).script,
        .kind = fields.kind <= SIDE_CODE_OPTIMIZED ? fields.kind : SIDE_CODE_OTHER,
        .bytecode = find_bytecode(log, fields.bytecode),
        .positions = parse_blob(parse, fields.positions),
        .debug_info = parse_blob(parse, fields.debug_info),
    };
    if (code->kind == SIDE_CODE_BASELINE && code->bytecode)
        code->bytecode->baseline = code;
    if (fields.dump_offset && log->dump.path)
        read_instructions(log, fields.dump_offset, code);
    read_inlinings(log, parse_blob(parse, fields.inlinings), code);
    origin_table_complete(log->origins, fields.address, code);
    add_object(log, parse, fields.id, (struct object){.code = code});

    if (fields.start_time)
        change->time = MIN(fields.start_time, change->time);
    change->type = CHANGE_ADD;
    change->add.address = fields.address;
    change->add.code = code;
}

static void read_origins(struct side_log *log, struct parse *parse)
{
    struct side_origins fields;

    parse_fields(parse, &fields, sizeof fields);
    origin_table_add(log->origins, &fields, parse_blob(parse, fields.positions),
                     parse_blob(parse, fields.inlinings));
    log->runtime.has_origins = true;
}

static void read_move(struct parse *parse, struct change *change)
{
    struct side_move fields;

    parse_fields(parse, &fields, sizeof fields);
    change->type = CHANGE_MOVE;
    change->move.old_address = fields.old_address;
    change->move.new_address = fields.new_address;
    change->move.size = fields.size;
}

static void read_isolate(struct parse *parse, struct change *change)
{
    struct side_isolate fields;

    parse_fields(parse, &fields, sizeof fields);
    change->type = CHANGE_ISOLATE;
    change->isolate.index = fields.index;
    change->isolate.tid = fields.tid;
}

static void read_collection(struct parse *parse, struct change *change)
{
    struct side_gc fields;

    parse_fields(parse, &fields, sizeof fields);
    change->type = CHANGE_COLLECTION;
    change->collection.start_time = MIN(fields.start_time, fields.record.time);
    change->collection.isolate = fields.isolate;
    change->collection.is_major = fields.kind == SIDE_GC_MAJOR;
}

static void read_deopt(struct parse *parse, struct change *change)
{
    struct side_deopt fields;

    parse_fields(parse, &fields, sizeof fields);
    change->type = CHANGE_DEOPT;
    change->deopt.exit_address = fields.exit_address;
    change->deopt.position = fields.position;
    change->deopt.reason = parse_blob(parse, fields.reason);
    change->deopt.is_lazy = fields.kind == SIDE_DEOPT_LAZY;
}

/* Tells whether the record is a change. The others only describe what later ones refer to. */
static bool read_record(struct side_log *log, uint32_t type, struct parse *parse,
                        struct change *change)
{
    switch (type) {
    case SIDE_ENGINE:
        read_engine(log, parse);
        return false;
    case SIDE_NOTE:
        read_note(log, parse);
        return false;
    case SIDE_OPCODES:
        read_opcodes(log, parse);
        return false;
    case SIDE_SCRIPT:
        read_script(log, parse);
        return false;
    case SIDE_ORIGINS:
        read_origins(log, parse);
        return false;
    case SIDE_DEOPTS_OFF:
        log->runtime.lacks_deopts = true;
        return false;
    case SIDE_DEOPT:
        read_deopt(parse, change);
        return true;
    case SIDE_MARKER:
        change->type = CHANGE_MARKER;
        return true;
    case SIDE_ISOLATE:
        read_isolate(parse, change);
        return true;
    case SIDE_BYTECODE:
        read_bytecode(log, parse, change);
        return true;
    case SIDE_CODE:
        read_code(log, parse, change);
        return true;
    case SIDE_MOVE:
        read_move(parse, change);
        return true;
    case SIDE_GC:
        read_collection(parse, change);
        return true;
    default:
        return false;
    }
}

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
            return reach_end(log, change) || (!log->follows && stop_at_damage(log, change));

        /* The agent stores the size last, and may be doing so now. */
        uint32_t size = __atomic_load_n((const uint32_t *)first_word.data, __ATOMIC_ACQUIRE);
        if (!size)
            return reach_end(log, change);

        struct parse parse = {.record = mapped_file_slice(&log->file, log->offset, size)};
        struct side_record record;

        parse_fields(&parse, &record, sizeof record);
        change->time = record.time;
        bool is_change = !parse.damaged && read_record(log, record.type, &parse, change);
        if (parse.damaged || size % SIDE_LOG_ALIGNMENT)
            return stop_at_damage(log, change);

        log->offset += size;
        log->last_time = record.time;
        if (is_change)
            return true;
    }

    return false;
}

static bool next_change(struct feed *feed, struct change *change)
{
    struct side_log *log = (struct side_log *)feed;

    if (!log->read_ahead)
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

    g_clear_pointer(&log->read_ahead, g_sequence_free);
    origin_table_free(log->origins);
    g_hash_table_unref(log->bytecode_names);
    g_array_unref(log->objects);
    mapped_file_close(&log->dump);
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
    log->runtime.log_id = header->id;
    return true;
}

struct side_log *side_log_open(const char *path, bool follow, struct warnings *warnings,
                               GError **error)
{
    struct side_log *log = g_new0(struct side_log, 1);

    log->feed = (struct feed){next_change, free_feed};
    log->runtime.name = log->runtime.version = log->runtime.opcode_names = "";
    log->warnings = warnings;
    log->follows = follow;
    log->origins = origin_table_new();
    log->bytecode_names = bytecode_names_new();
    log->objects = g_array_new(FALSE, TRUE, sizeof(struct object));
    g_array_set_clear_func(log->objects, clear_object);
    g_array_set_size(log->objects, 1); /* id 0 is nothing */

    if (mapped_file_open(&log->file, path, follow, error) && read_header(log, error))
        return log;

    free_feed(&log->feed);
    return NULL;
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

    *dump_name = log->dump_name;
    return mapped_file_slice(&log->file, 0, log->offset);
}

const struct runtime *side_log_runtime(const struct side_log *log)
{
    return &log->runtime;
}
