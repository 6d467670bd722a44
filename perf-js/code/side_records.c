#include "code/side_records.h"

#include "base/text.h"
#include "code/bytecode_names.h"
#include "code/origin_table.h"
#include "format/jitdump.h"

/* What an id stands for: one of the two. */
struct object {
    struct script *script;
    struct code *code;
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

static struct object find_object(const struct side_records *records, uint32_t id)
{
    return id < records->objects->len ? g_array_index(records->objects, struct object, id)
                                      : (struct object){0};
}

static struct code *find_bytecode(const struct side_records *records, uint32_t id)
{
    struct code *code = find_object(records, id).code;

    return code && code->origin == CODE_BYTECODE ? code : NULL;
}

static void add_object(struct side_records *records, struct parse *parse, uint32_t id,
                       struct object object)
{
    parse->damaged |= id != records->objects->len;
    g_array_append_val(records->objects, object);
}

static void clear_object(gpointer data)
{
    struct object *object = data;

    g_free(object->script);
    code_free(object->code);
}

static bool open_own_dump(struct side_records *records, const char *path, GError **error)
{
    struct jitdump_header header;

    if (!mapped_file_open(&records->dump, path, records->follows, error))
        return false;

    struct reader reader = reader_of(records->dump.bytes);
    reader_copy(&reader, &header, sizeof header);
    if (header.time == records->header->time && header.padding == (uint32_t)records->header->id)
        return true;

    mapped_file_close(&records->dump);
    return fail(error, "%s is from another process", path);
}

static void read_engine(struct side_records *records, struct parse *parse)
{
    struct side_engine engine;

    parse_fields(parse, &engine, sizeof engine);
    records->runtime.name = text_intern(parse_blob(parse, engine.name));
    records->runtime.version = text_intern(parse_blob(parse, engine.version));
    records->runtime.bytecode_header_size = engine.bytecode_header_size;
    records->has_late_code |= engine.logs_code_late;

    const char *dump_name = text_intern(parse_blob(parse, engine.dump_path));
    if (!*dump_name || records->dump.path)
        return;

    g_autofree char *folder = g_path_get_dirname(records->path);
    g_autofree char *path = g_build_filename(folder, dump_name, NULL);
    g_autoptr(GError) error = NULL;

    if (open_own_dump(records, path, &error))
        records->dump_name = dump_name;
    else
        warnings_add(records->warnings,
                     "%s. Without that jitdump more samples lose their caller: copy it along with "
                     "its .log file",
                     error->message);
}

static void read_note(struct side_records *records, struct parse *parse)
{
    struct side_note note;

    parse_fields(parse, &note, sizeof note);
    const char *text = text_intern(parse_blob(parse, note.text));

    if (!parse->damaged)
        warnings_add(records->warnings, "%s", text);
}

static void read_opcodes(struct side_records *records, struct parse *parse)
{
    struct side_opcodes opcodes;

    parse_fields(parse, &opcodes, sizeof opcodes);
    records->runtime.opcode_names = text_intern(parse_blob(parse, opcodes.names));
    records->runtime.opcode_sizes = parse_blob(parse, opcodes.sizes);
}

static void read_script(struct side_records *records, struct parse *parse)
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
        .log_id = records->header->id,
        .spool_offset = fields.spool_offset,
        .spool_unit_size = fields.spool_unit_size,
    };
    add_object(records, parse, fields.id, (struct object){.script = script});
}

static void read_bytecode(struct side_records *records, struct parse *parse, struct change *change)
{
    struct side_bytecode fields;
    struct code *code = g_new(struct code, 1);

    parse_fields(parse, &fields, sizeof fields);
    *code = (struct code){
        .origin = CODE_BYTECODE,
        .name = parse_blob(parse, fields.name),
        .instructions = parse_blob(parse, fields.bytes),
        .size = fields.bytes.size,
        .runtime = &records->runtime,
        .script = find_object(records, fields.script).script,
        .positions = parse_blob(parse, fields.positions),
    };
    add_object(records, parse, fields.id, (struct object){.code = code});
    bytecode_names_complete(records->bytecode_names, code);
    origin_table_add_bytecode(records->origins, fields.address, code);

    change->type = CHANGE_ADD;
    change->add.address = fields.address;
    change->add.code = code;
}

static void read_inlinings(const struct side_records *records, struct bytes table,
                           struct code *code)
{
    struct reader reader = reader_of(table);

    code->inlining_count = (uint32_t)(table.size / sizeof(struct side_inlining));
    code->inlinings = g_new(struct inlining, code->inlining_count);

    for (uint32_t i = 0; i < code->inlining_count; i++) {
        struct side_inlining entry;

        reader_copy(&reader, &entry, sizeof entry);
        code->inlinings[i] =
            (struct inlining){entry.call_position, find_bytecode(records, entry.bytecode)};
    }
}

static void read_instructions(struct side_records *records, uint64_t offset, struct code *code)
{
    code->instructions = mapped_file_slice(&records->dump, offset, code->size);

    if (code->instructions.size != code->size)
        warnings_add(records->warnings,
                     "%s lacks some of the code that its log describes, so more samples lose their "
                     "caller: copy it again",
                     records->dump.path);
}

static void read_code(struct side_records *records, struct parse *parse, struct change *change)
{
    struct side_code fields;
    struct code *code = g_new(struct code, 1);

    parse_fields(parse, &fields, sizeof fields);
    *code = (struct code){
        .origin = CODE_GENERATED,
        .name = parse_blob(parse, fields.name),
        .size = fields.size,
        .runtime = &records->runtime,
        .script = find_object(records, fields.script).script,
        .kind = fields.kind <= SIDE_CODE_OPTIMIZED ? fields.kind : SIDE_CODE_OTHER,
        .bytecode = find_bytecode(records, fields.bytecode),
        .positions = parse_blob(parse, fields.positions),
        .debug_info = parse_blob(parse, fields.debug_info),
    };
    if (code->kind == SIDE_CODE_BASELINE && code->bytecode)
        code->bytecode->baseline = code;
    if (fields.dump_offset && records->dump.path)
        read_instructions(records, fields.dump_offset, code);
    read_inlinings(records, parse_blob(parse, fields.inlinings), code);
    origin_table_complete(records->origins, fields.address, code);
    add_object(records, parse, fields.id, (struct object){.code = code});

    if (fields.start_time)
        change->time = MIN(fields.start_time, change->time);
    change->type = CHANGE_ADD;
    change->add.address = fields.address;
    change->add.code = code;
}

static void read_origins(struct side_records *records, struct parse *parse)
{
    struct side_origins fields;

    parse_fields(parse, &fields, sizeof fields);
    origin_table_add(records->origins, &fields, parse_blob(parse, fields.positions),
                     parse_blob(parse, fields.inlinings));
    records->runtime.has_origins = true;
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

/* Tells whether the record is a change. */
static bool read_record(struct side_records *records, uint32_t type, struct parse *parse,
                        struct change *change)
{
    switch (type) {
    case SIDE_ENGINE:
        read_engine(records, parse);
        return false;
    case SIDE_NOTE:
        read_note(records, parse);
        return false;
    case SIDE_OPCODES:
        read_opcodes(records, parse);
        return false;
    case SIDE_SCRIPT:
        read_script(records, parse);
        return false;
    case SIDE_ORIGINS:
        read_origins(records, parse);
        return false;
    case SIDE_DEOPTS_OFF:
        records->runtime.lacks_deopts = true;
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
        read_bytecode(records, parse, change);
        return true;
    case SIDE_CODE:
        read_code(records, parse, change);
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

enum side_record_outcome side_records_read(struct side_records *records, uint32_t type,
                                           struct bytes record, struct change *change)
{
    struct parse parse = {.record = record};
    bool is_change = read_record(records, type, &parse, change);

    if (parse.damaged)
        return SIDE_RECORD_IS_DAMAGED;
    return is_change ? SIDE_RECORD_IS_CHANGE : SIDE_RECORD_IS_NO_CHANGE;
}

void side_records_init(struct side_records *records)
{
    records->runtime = (struct runtime){
        .log_id = records->header->id, .name = "", .version = "", .opcode_names = ""};
    records->origins = origin_table_new();
    records->bytecode_names = bytecode_names_new();
    records->objects = g_array_new(FALSE, TRUE, sizeof(struct object));
    g_array_set_clear_func(records->objects, clear_object);
    g_array_set_size(records->objects, 1); /* id 0 is nothing */
}

void side_records_clear(struct side_records *records)
{
    origin_table_free(records->origins);
    g_hash_table_unref(records->bytecode_names);
    g_array_unref(records->objects);
    mapped_file_close(&records->dump);
}
