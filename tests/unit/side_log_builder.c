#include "side_log_builder.h"

#include "base/text.h"

#include <unistd.h>

/* Appends the fixed fields, then `tail`, which the fields' blobs point into. */
static void add_record(struct log_builder *builder, uint32_t type, uint64_t time,
                       struct side_record *record, size_t size, const char *tail)
{
    static const uint8_t padding[SIDE_LOG_ALIGNMENT];
    size_t padding_size = -(size + strlen(tail)) % SIDE_LOG_ALIGNMENT;

    *record = (struct side_record){(uint32_t)(size + strlen(tail) + padding_size), type, time};
    g_byte_array_append(builder->bytes, (const uint8_t *)record, (guint)size);
    g_byte_array_append(builder->bytes, (const uint8_t *)tail, (guint)strlen(tail));
    g_byte_array_append(builder->bytes, padding, (guint)padding_size);
}

static struct side_blob text_at(size_t offset, const char *text)
{
    return (struct side_blob){(uint32_t)offset, (uint32_t)strlen(text)};
}

struct log_builder *log_builder_new(uint64_t time)
{
    struct log_builder *builder = g_new(struct log_builder, 1);
    struct side_log_header header = {
        .version = SIDE_LOG_VERSION, .size = sizeof header, .id = BUILT_LOG_ID, .time = time};
    struct side_engine engine = {.name = text_at(sizeof engine, "V8")};

    *builder = (struct log_builder){.bytes = g_byte_array_new(), .warnings = warnings_new()};
    memcpy(header.magic, SIDE_LOG_MAGIC, sizeof header.magic);
    g_byte_array_append(builder->bytes, (const uint8_t *)&header, sizeof header);
    add_record(builder, SIDE_ENGINE, time, &engine.record, sizeof engine, "V8");
    return builder;
}

void log_builder_free(struct log_builder *builder)
{
    warnings_free(builder->warnings);
    g_byte_array_unref(builder->bytes);
    g_free(builder);
}

struct side_log_header *log_builder_header(struct log_builder *builder)
{
    return (struct side_log_header *)builder->bytes->data;
}

void log_builder_bare(struct log_builder *builder, uint32_t type, uint64_t time)
{
    struct side_record record;

    add_record(builder, type, time, &record, sizeof record, "");
}

void log_builder_move(struct log_builder *builder, struct side_move move, uint64_t time)
{
    add_record(builder, SIDE_MOVE, time, &move.record, sizeof move, "");
}

uint32_t log_builder_script(struct log_builder *builder, uint64_t time, const char *name)
{
    struct side_script script = {.id = ++builder->last_id, .name = text_at(sizeof script, name)};

    add_record(builder, SIDE_SCRIPT, time, &script.record, sizeof script, name);
    return script.id;
}

uint32_t log_builder_bytecode(struct log_builder *builder, uint64_t time, uint64_t address,
                              uint32_t script, const char *name)
{
    struct {
        struct side_bytecode fields;
        uint8_t bytes[BUILT_BYTECODE_SIZE];
    } bytecode = {.fields = {
                      .id = ++builder->last_id,
                      .script = script,
                      .address = address,
                      .name = text_at(sizeof bytecode, name),
                      .bytes = {sizeof bytecode.fields, BUILT_BYTECODE_SIZE},
                  }};

    add_record(builder, SIDE_BYTECODE, time, &bytecode.fields.record, sizeof bytecode, name);
    return bytecode.fields.id;
}

uint32_t log_builder_code(struct log_builder *builder, uint64_t time, uint64_t address,
                          uint64_t size, const char *name)
{
    struct side_code code = {
        .id = ++builder->last_id,
        .kind = SIDE_CODE_OPTIMIZED,
        .address = address,
        .size = size,
        .name = text_at(sizeof code, name),
    };

    add_record(builder, SIDE_CODE, time, &code.record, sizeof code, name);
    return code.id;
}

struct side_log *log_builder_open(struct log_builder *builder, size_t size, GError **error)
{
    /* GLib may use a removed file's name again, and equal warnings count once. */
    static unsigned opened;
    g_autofree char *pattern = g_strdup_printf("perf-js-test-%u-XXXXXX.log", opened++);
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp(pattern, &path, NULL);

    if (fd < 0 || write(fd, builder->bytes->data, size) != (ssize_t)size)
        g_error("cannot write a temporary log");
    close(fd);

    struct side_log *log = side_log_open(path, false, builder->warnings, error);
    unlink(path);
    return log;
}
