#include "perfdata_builder.h"

#include "perfdata/reader_thread.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

struct perf_event_attr built_attr(uint64_t more_fields)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = 1000,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | more_fields,
        .sample_id_all = 1,
    };
}

static void put(GByteArray *out, const void *data, size_t size)
{
    g_byte_array_append(out, data, size);
}

static void put_zeros(GByteArray *out, size_t count)
{
    while (count--)
        put(out, "", 1);
}

void put_record(GByteArray *records, uint32_t type, uint16_t misc, const void *body, size_t size)
{
    struct perf_event_header header = {type, misc, sizeof header + size};

    put(records, &header, sizeof header);
    put(records, body, size);
}

void put_sample(GByteArray *records, uint64_t ip, uint64_t time)
{
    put_record(records, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, WORDS(ip, BUILT_THREAD, time));
}

void put_round(GByteArray *records)
{
    put_record(records, RECORD_FINISHED_ROUND, 0, NULL, 0);
}

GByteArray *build_compressed(const GByteArray *records, uint32_t type, size_t piece_size)
{
    size_t capacity = ZSTD_compressBound(records->len);
    g_autofree uint8_t *stream = g_malloc(capacity);
    size_t size = ZSTD_compress(stream, capacity, records->data, records->len, 1);
    GByteArray *out = g_byte_array_new();

    for (size_t offset = 0; offset < size; offset += piece_size) {
        g_autoptr(GByteArray) body = g_byte_array_new();
        size_t taken = MIN(piece_size, size - offset);

        if (type == RECORD_COMPRESSED2)
            put(body, WORDS(taken));
        put(body, stream + offset, taken);
        if (type == RECORD_COMPRESSED2)
            put_zeros(body, -taken % 8);
        put_record(out, type, 0, body->data, body->len);
    }
    return out;
}

static void put_attr(GByteArray *out, struct perf_event_attr attr, size_t size)
{
    attr.size = size;
    put(out, &attr, MIN(size, sizeof attr));
    put_zeros(out, size - MIN(size, sizeof attr));
}

static void put_pipe_mode(GByteArray *out, const struct built_file *file)
{
    put(out, PERF_FILE_MAGIC, PERF_FILE_MAGIC_SIZE);
    put(out, WORDS(sizeof(struct perf_pipe_header)));

    g_autoptr(GByteArray) body = g_byte_array_new();
    for (size_t i = 0; i < file->attr_count; i++) {
        put_attr(body, file->attrs[i], file->attr_size);
        put(body, WORDS(BUILT_FIRST_ID + i));
        put_record(out, RECORD_ATTR, 0, body->data, body->len);
        g_byte_array_set_size(body, 0);
    }

    if (file->feature) {
        put(body, WORDS(file->feature));
        put(body, file->feature_content.data, file->feature_content.size);
        put_record(out, RECORD_FEATURE, 0, body->data, body->len);
    }
    put(out, file->records->data, file->records->len);
}

static void put_file_mode(GByteArray *out, const struct built_file *file)
{
    struct perf_file_header header = {
        .start = {PERF_FILE_MAGIC, sizeof header},
        .attr_entry_size = file->attr_size + sizeof(struct perf_file_section),
        .features = {file->feature ? 1ULL << file->feature : 0},
    };
    header.attrs.offset = sizeof header + file->attr_count * sizeof(uint64_t);
    header.attrs.size = file->attr_count * header.attr_entry_size;
    header.data.offset = header.attrs.offset + header.attrs.size;
    header.data.size = file->records->len;
    put(out, &header, sizeof header);

    for (size_t i = 0; i < file->attr_count; i++)
        put(out, WORDS(BUILT_FIRST_ID + i));
    for (size_t i = 0; i < file->attr_count; i++) {
        put_attr(out, file->attrs[i], file->attr_size);
        put(out, WORDS(sizeof header + i * sizeof(uint64_t), sizeof(uint64_t)));
    }
    put(out, file->records->data, file->records->len);

    if (file->feature) {
        put(out, WORDS(out->len + sizeof(struct perf_file_section), file->feature_content.size));
        put(out, file->feature_content.data, file->feature_content.size);
    }
}

GByteArray *build_file(struct built_file file)
{
    GByteArray *out = g_byte_array_new();

    file.attr_count = MAX(file.attr_count, 1);
    file.attr_size = file.attr_size ? file.attr_size : sizeof(struct perf_event_attr);
    if (file.is_pipe_mode)
        put_pipe_mode(out, &file);
    else
        put_file_mode(out, &file);
    return out;
}

static void describe_words(GString *text, const char *label, struct bytes words)
{
    for (size_t i = 0; i < words.size / sizeof(uint64_t); i++)
        g_string_append_printf(text, "%s%" PRIu64, i ? "," : label, bytes_u64(words, i));
}

static void describe_sample(GString *text, const struct sample_event *sample)
{
    g_string_append_printf(text, "sample %u ip=%" PRIu64 " period=%" PRIu64, sample->source,
                           sample->ip, sample->period);
    describe_words(text, " kernel=", sample->kernel_chain);
    describe_words(text, " user=", sample->user_chain);
    describe_words(text, " registers=", sample->registers);
    describe_words(text, " stack=", sample->stack);
    if (sample->chain_is_cut)
        g_string_append(text, " cut");
}

static void describe(GString *text, const struct event *event)
{
    g_string_append_printf(text, "%" PRIu64 " ", event->time);

    if (event->type == EVENT_SAMPLE)
        describe_sample(text, &event->sample);
    else if (event->type == EVENT_MAPPING)
        g_string_append_printf(text, "mapping %s", event->mapping.path);
    else if (event->type == EVENT_NAME)
        g_string_append_printf(text, "name %s", event->name.text);
    else if (event->type == EVENT_LOST)
        g_string_append_printf(text, "lost %" PRIu64, event->lost.count);
    else
        g_string_append(text, "other");
    g_string_append_c(text, '\n');
}

static void keep_event(void *context, const struct event *event)
{
    struct outcome *outcome = context;

    describe(outcome->text, event);
    g_array_append_vals(outcome->events, event, 1);
}

static void ignore_event(void *context G_GNUC_UNUSED, const struct event *event G_GNUC_UNUSED)
{
}

static void check_percent(void *context G_GNUC_UNUSED, unsigned percent)
{
    assert_in_range(percent, 0, 100);
}

static void read_events(struct perfdata *data, struct outcome *outcome, GError **error)
{
    struct event_visitor visitor = {ignore_event, keep_event, check_percent, outcome};
    size_t source_count = perfdata_source_count(data);

    for (size_t i = 0; i < source_count; i++)
        g_string_append_printf(outcome->source_names, "%s;", perfdata_source(data, i)->name);

    perfdata_visit_events(data, &visitor, error);
    for (guint i = 0; i < outcome->events->len; i++) {
        const struct event *event = &EVENT_AT(outcome, i);

        if (event->type == EVENT_SAMPLE)
            assert_true(event->sample.source < source_count && event->sample.period > 0);
    }
    outcome->sample_records = perfdata_sample_record_count(data);
}

struct outcome *read_path(const char *path)
{
    struct outcome *outcome = g_new0(struct outcome, 1);
    outcome->events = g_array_new(FALSE, FALSE, sizeof(struct event));
    outcome->text = g_string_new(NULL);
    outcome->source_names = g_string_new(NULL);

    g_autoptr(GError) error = NULL;
    struct warnings *warnings = warnings_new();
    struct perfdata *data = perfdata_open(path, warnings, &error);
    assert_true(!data != !error);
    if (data)
        read_events(data, outcome, &error);
    perfdata_free(data);

    g_ptr_array_add(warnings->messages, NULL);
    outcome->warnings = g_strjoinv("\n", (char **)warnings->messages->pdata);
    outcome->error = g_strdup(error ? error->message : "");
    warnings_free(warnings);
    return outcome;
}

struct outcome *read_content(const void *content, size_t size)
{
    int fd = memfd_create("perf.data", 0);
    assert_int_equal(write(fd, content, size), size);

    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    struct outcome *outcome = read_path(path);
    close(fd);
    return outcome;
}

struct outcome *read_built(struct built_file file)
{
    g_autoptr(GByteArray) content = build_file(file);

    return read_content(content->data, content->len);
}

void outcome_free(struct outcome *outcome)
{
    g_array_unref(outcome->events);
    g_string_free(outcome->text, TRUE);
    g_string_free(outcome->source_names, TRUE);
    g_free(outcome->warnings);
    g_free(outcome->error);
    g_free(outcome);
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

void assert_clean(const struct outcome *outcome, const char *text)
{
    assert_string_equal(outcome->error, "");
    assert_string_equal(outcome->warnings, "");
    assert_string_equal(outcome->text->str, text);
}
