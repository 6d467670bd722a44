#include "perfdata/writer.h"

#include "perfdata/encode.h"
#include "perfdata/format.h"
#include "perfdata/own_recording.h"

#include <errno.h>
#include <sys/utsname.h>
#include <unistd.h>

struct writer {
    int fd;
    const char *path;
    const struct event_source *sources;
    size_t source_count;
    struct perf_file_header header;
    GByteArray *pending;
    uint64_t written;
    int failure; /* an errno */
};

static void write_at(struct writer *writer, uint64_t offset, const void *data, size_t size)
{
    for (size_t done = 0; done < size && !writer->failure;) {
        ssize_t count =
            pwrite(writer->fd, (const char *)data + done, size - done, (off_t)(offset + done));

        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            writer->failure = errno;
    }
}

static void flush(struct writer *writer)
{
    write_at(writer, writer->written, writer->pending->data, writer->pending->len);
    writer->written += writer->pending->len;
    g_byte_array_set_size(writer->pending, 0);
}

static bool check(const struct writer *writer, GError **error)
{
    return !writer->failure ||
           fail(error, "cannot write %s: %s", writer->path, g_strerror(writer->failure));
}

static void encode_attr(GByteArray *out, struct perf_event_attr attr)
{
    attr.size = PERF_ATTR_SIZE_VER7;
    attr.sample_type = ENCODED_SAMPLE_TYPE;
    attr.sample_id_all = 1;
    attr.sample_max_stack = ENCODED_CHAIN_LIMIT + 1;
    encode_bytes(out, &attr, attr.size);
}

struct writer *writer_new(int fd, const char *path, const struct event_source *sources,
                          size_t source_count)
{
    struct writer *writer = g_new(struct writer, 1);
    struct perf_file_header *header = &writer->header;
    GByteArray *out = g_byte_array_new();

    *writer = (struct writer){
        .fd = fd, .path = path, .sources = sources, .source_count = source_count, .pending = out};

    memcpy(header->start.magic, PERF_FILE_MAGIC, PERF_FILE_MAGIC_SIZE);
    header->start.size = sizeof *header;
    header->attr_entry_size = PERF_ATTR_SIZE_VER7 + sizeof(struct perf_file_section);
    header->attrs.offset = sizeof *header + source_count * sizeof(uint64_t);
    header->attrs.size = source_count * header->attr_entry_size;
    header->data.offset = header->attrs.offset + header->attrs.size;
    encode_bytes(out, header, sizeof *header);

    for (uint32_t i = 0; i < source_count; i++)
        encode_u64(out, encoded_source_id(i));

    for (uint32_t i = 0; i < source_count; i++) {
        struct perf_file_section ids = {sizeof *header + i * sizeof(uint64_t), sizeof(uint64_t)};

        encode_attr(out, sources[i].attr);
        encode_bytes(out, &ids, sizeof ids);
    }

    return writer;
}

void writer_free(struct writer *writer)
{
    close(writer->fd);
    g_byte_array_unref(writer->pending);
    g_free(writer);
}

void writer_add(struct writer *writer, const struct event *event)
{
    encode_event(writer->pending, event);
}

static void add_round_mark(struct writer *writer)
{
    encode_end(writer->pending, encode_begin(writer->pending, RECORD_FINISHED_ROUND, 0));
}

bool writer_end_round(struct writer *writer, GError **error)
{
    if (writer->pending->len) {
        add_round_mark(writer);
        flush(writer);
    }
    return check(writer, error);
}

static void encode_sized_text(GByteArray *out, const char *text)
{
    encode_u32(out, (uint32_t)encoded_text_size(text));
    encode_text(out, text);
}

static void encode_build_ids(GByteArray *out, GHashTable *build_ids)
{
    GHashTableIter iterator;
    gpointer path = NULL;
    gpointer value = NULL;

    g_hash_table_iter_init(&iterator, build_ids);
    while (g_hash_table_iter_next(&iterator, &path, &value)) {
        const struct build_id *id = value;
        struct perf_build_id_entry entry = {.pid = KERNEL_PID, .size = id->size};
        uint16_t mode =
            g_str_equal(path, KERNEL_PATH) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;

        if (!id->size)
            continue;

        size_t start = encode_begin(out, 0, mode | RECORD_MISC_BUILD_ID_SIZE);
        memcpy(entry.bytes, id->bytes, sizeof entry.bytes);
        encode_bytes(out, &entry, sizeof entry);
        encode_text(out, path);
        encode_end(out, start);
    }
}

static void encode_event_names(GByteArray *out, const struct writer *writer)
{
    encode_u32(out, (uint32_t)writer->source_count);
    encode_u32(out, PERF_ATTR_SIZE_VER7);

    for (uint32_t i = 0; i < writer->source_count; i++) {
        encode_attr(out, writer->sources[i].attr);
        encode_u32(out, 1); /* the number of ids */
        encode_sized_text(out, writer->sources[i].name);
        encode_u64(out, encoded_source_id(i));
    }
}

static void encode_feature(struct writer *writer, unsigned feature,
                           const struct writer_ending *ending)
{
    GByteArray *out = writer->pending;
    struct utsname system;

    switch (feature) {
    case PERF_FEATURE_BUILD_ID:
        encode_build_ids(out, ending->build_ids);
        break;
    case PERF_FEATURE_OS_RELEASE:
    case PERF_FEATURE_ARCH:
        uname(&system);
        encode_sized_text(out, feature == PERF_FEATURE_ARCH ? system.machine : system.release);
        break;
    case PERF_FEATURE_CMDLINE:
        encode_u32(out, g_strv_length(ending->command_line));
        for (char **word = ending->command_line; *word; word++)
            encode_sized_text(out, *word);
        break;
    case PERF_FEATURE_EVENT_DESC:
        encode_event_names(out, writer);
        break;
    default:
        encode_bytes(out, ending->own_symbols.data, ending->own_symbols.size);
    }
}

bool writer_finish(struct writer *writer, const struct writer_ending *ending, GError **error)
{
    /* In ascending order, as their sections must be. */
    static const unsigned features[] = {
        PERF_FEATURE_BUILD_ID, PERF_FEATURE_OS_RELEASE, PERF_FEATURE_ARCH,
        PERF_FEATURE_CMDLINE,  PERF_FEATURE_EVENT_DESC, PERF_FEATURE_OWN_SYMBOLS,
    };
    struct perf_file_section sections[G_N_ELEMENTS(features)];
    struct perf_file_header *header = &writer->header;
    GByteArray *out = writer->pending;

    /* Empty data would mean that the file is unfinished. */
    add_round_mark(writer);
    flush(writer);
    header->data.size = writer->written - header->data.offset;

    g_byte_array_set_size(out, sizeof sections);
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        size_t start = out->len;

        encode_feature(writer, features[i], ending);
        sections[i] = (struct perf_file_section){writer->written + start, out->len - start};
        header->features[features[i] / 64] |= UINT64_C(1) << features[i] % 64;
    }
    memcpy(out->data, sections, sizeof sections);
    flush(writer);

    write_at(writer, 0, header, sizeof *header);
    return check(writer, error);
}
