#include "perfdata/perfdata.h"

#include "perfdata/counter_totals.h"
#include "perfdata/deferred_chains.h"
#include "perfdata/file_header.h"
#include "perfdata/timeline.h"

#include <unistd.h>

#define FOLDER_HEADER_FILE "data"

struct perfdata {
    struct warnings *warnings;
    GPtrArray *inputs; /* the first has the header */
    struct metadata metadata;
    struct timeline *timeline;
    struct deferred_chains *deferred_chains;
    GHashTable *counter_totals;
    uint64_t sample_record_count;

    /* A sample that read counters, and those of them that have yet to become events. */
    struct {
        struct event sample;
        struct sample_links links;
        struct reader counters;
        bool is_per_thread;
    } group;

    /* The same losses, as the rings told of them and as perf added them up at the end. */
    uint64_t lost_by_rings;
    uint64_t lost_by_totals;
};

static const char *name_of(const struct perfdata *data)
{
    const struct input *input = g_ptr_array_index(data->inputs, 0);

    return input->name;
}

static bool observe_record(void *context, const struct record *record)
{
    struct perfdata *data = context;

    if (record->type == RECORD_CALLCHAIN_DEFERRED)
        return deferred_chains_add(data->deferred_chains, record);
    return metadata_add_record(&data->metadata, record);
}

static struct input *open_input(struct perfdata *data, const char *path, GError **error)
{
    struct input *input = input_open(path, error);

    if (input)
        g_ptr_array_add(data->inputs, input);
    return input;
}

/* Adds data.0, data.1 and so on, which hold nothing but records. */
static bool add_thread_files(struct perfdata *data, const char *header_path, GError **error)
{
    for (unsigned number = 0;; number++) {
        g_autofree char *path = g_strdup_printf("%s.%u", header_path, number);

        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return number > 0 || fail(error,
                                      "%s is only the header of a --threads recording; give the "
                                      "whole folder, with its files data.0, data.1 and so on",
                                      name_of(data));

        struct record_range range = {.input = open_input(data, path, error), .end = UNKNOWN_END};
        if (!range.input)
            return false;
        timeline_add(data->timeline, &range);
    }
}

static void warn_of_limited_forms(struct perfdata *data)
{
    for (size_t i = 0; i < perfdata_source_count(data); i++) {
        const struct perf_event_attr *attr = &perfdata_source(data, i)->attr;

        if (!(attr->sample_type & PERF_SAMPLE_TIME))
            warnings_add(data->warnings,
                         "%s has no timestamps, so code that shared an address cannot be told "
                         "apart; record with -T, or without --per-thread",
                         name_of(data));
        if (attr->write_backward)
            warnings_add(data->warnings,
                         "%s was recorded with --overwrite, which loses older samples and the "
                         "mappings that name code; record without it",
                         name_of(data));
    }
}

static bool open_files(struct perfdata *data, const char *path, GError **error)
{
    bool is_folder = !g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *header_path =
        is_folder ? g_build_filename(path, FOLDER_HEADER_FILE, NULL) : g_strdup(path);

    if (is_folder && access(path, X_OK) == 0 && !g_file_test(header_path, G_FILE_TEST_EXISTS))
        return fail(error,
                    "%s is a folder, but not one from `perf record --threads`; give the path of "
                    "a perf.data",
                    path);

    struct input *input = open_input(data, header_path, error);
    struct file_layout layout;
    if (!input || !file_header_read(input, &layout, &data->metadata, data->warnings, error))
        return false;

    timeline_add(data->timeline, &layout.records);
    if (layout.has_more_files && !add_thread_files(data, header_path, error))
        return false;
    if (layout.is_pipe_mode && !timeline_read_preamble(data->timeline, error))
        return false;

    data->metadata.is_sealed = true;
    warn_of_limited_forms(data);
    return perfdata_source_count(data) > 0 ||
           fail(error, "%s is cut short or corrupt: it describes no events; record again",
                input->name);
}

struct perfdata *perfdata_open(const char *path, struct warnings *warnings, GError **error)
{
    struct perfdata *data = g_new0(struct perfdata, 1);

    data->warnings = warnings;
    data->inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    metadata_init(&data->metadata);
    data->timeline = timeline_new(&data->metadata.sources, observe_record, data, warnings);
    data->deferred_chains = deferred_chains_new();
    data->counter_totals = counter_totals_new();

    if (!open_files(data, path, error))
        g_clear_pointer(&data, perfdata_free);
    return data;
}

void perfdata_free(struct perfdata *data)
{
    if (!data)
        return;

    g_hash_table_unref(data->counter_totals);
    deferred_chains_free(data->deferred_chains);
    timeline_free(data->timeline);
    metadata_clear(&data->metadata);
    g_ptr_array_unref(data->inputs);
    g_free(data);
}

/* Makes an event of the group's next counter that has grown. */
static bool next_group_member(struct perfdata *data, struct event *event)
{
    while (data->group.counters.left) {
        struct bytes counter = reader_bytes(&data->group.counters, data->group.links.counter_size);
        uint64_t id = bytes_u64(counter, data->group.links.counter_id_index);
        uint32_t source = sources_find_id(&data->metadata.sources, id);
        if (source == NO_SOURCE)
            continue;

        uint32_t tid = data->group.is_per_thread ? data->group.sample.tid : 0;
        uint64_t growth =
            counter_totals_advance(data->counter_totals, id, tid, bytes_u64(counter, 0));
        if (growth) {
            *event = data->group.sample;
            event->sample.source = source;
            event->sample.period = growth;
            return true;
        }
    }
    return false;
}

/* The chain comes when the thread leaves the kernel. Waiting for it keeps events in time order. */
static void join_deferred_chain(struct perfdata *data, uint64_t cookie, struct sample_event *sample,
                                GError **error)
{
    while (!deferred_chains_join(data->deferred_chains, cookie, sample)) {
        if (!timeline_look_ahead(data->timeline, error)) {
            warnings_add(data->warnings,
                         "%s lacks the deferred call chains of some samples, which therefore "
                         "have kernel frames only",
                         name_of(data));
            return;
        }
    }
}

static bool complete_sample(struct perfdata *data, const struct perf_event_attr *attr,
                            const struct sample_links *links, struct event *event, GError **error)
{
    data->sample_record_count++;

    if (links->cookie)
        join_deferred_chain(data, links->cookie, &event->sample, error);
    if (!links->counter_id_index)
        return true;

    data->group.sample = *event;
    data->group.links = *links;
    data->group.counters = reader_of(links->counters);
    data->group.is_per_thread = attr->inherit;
    return next_group_member(data, event);
}

/*
 * The kernel's own LOST_SAMPLES tell of samples that the hardware dropped. Those that perf writes
 * at the end, with no time, repeat the LOST records and add what no ring had room to report.
 */
static bool is_new_loss(struct perfdata *data, const struct perf_event_attr *attr,
                        const struct record *record, const struct event *event)
{
    if (record->type == PERF_RECORD_LOST) {
        data->lost_by_rings += event->lost.count;
    } else if (event->time == 0 && attr->read_format & PERF_FORMAT_LOST) {
        data->lost_by_totals += event->lost.count;
        return false;
    }
    return true;
}

static bool take_remaining_loss(struct perfdata *data, struct event *event)
{
    if (data->lost_by_totals <= data->lost_by_rings)
        return false;

    *event = (struct event){
        .type = EVENT_LOST,
        .lost.count = data->lost_by_totals - data->lost_by_rings,
    };
    data->lost_by_rings = data->lost_by_totals;
    return true;
}

/* False means that the record makes no event. The caller checks `error` in either case. */
static bool make_event(struct perfdata *data, const struct record *record, struct event *event,
                       GError **error)
{
    uint32_t source = sources_find_record(&data->metadata.sources, record);
    if (source == NO_SOURCE)
        return false;

    const struct perf_event_attr *attr = sources_attr(&data->metadata.sources, source);
    if (record->type == RECORD_CALLCHAIN_DEFERRED) {
        record_parse_trailer(attr, record, event);
        deferred_chains_pass(data->deferred_chains, event->tid, record);
        return false;
    }

    struct sample_links links;
    enum parse_result result = record_parse(attr, record, event, &links);
    if (result == PARSE_CORRUPT)
        return fail(error, "%s is corrupt: a record of type %u is too short for what it holds",
                    name_of(data), record->type);
    if (result == PARSE_IGNORED)
        return false;

    switch (event->type) {
    case EVENT_SAMPLE:
        event->sample.source = source;
        return complete_sample(data, attr, &links, event, error);
    case EVENT_MAPPING:
        if (record->misc & PERF_RECORD_MISC_PROC_MAP_PARSE_TIMEOUT)
            warnings_add(data->warnings,
                         "%s lacks some mappings of process %u, because perf ran out of time to "
                         "read them; record with a higher --proc-map-timeout",
                         name_of(data), event->pid);
        metadata_complete_mapping(&data->metadata, &event->mapping);
        return true;
    case EVENT_EXIT:
        deferred_chains_end_thread(data->deferred_chains, event->tid);
        return true;
    case EVENT_LOST:
        return is_new_loss(data, attr, record, event);
    default:
        return true;
    }
}

bool perfdata_next(struct perfdata *data, struct event *event, GError **error)
{
    bool found = next_group_member(data, event);
    GError *failure = NULL;
    struct record record;

    while (!found && !failure && timeline_next(data->timeline, &record, &failure))
        found = make_event(data, &record, event, &failure);

    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }
    return found || take_remaining_loss(data, event);
}

size_t perfdata_source_count(const struct perfdata *data)
{
    return data->metadata.sources.list->len;
}

const struct event_source *perfdata_source(const struct perfdata *data, size_t index)
{
    return g_ptr_array_index(data->metadata.sources.list, index);
}

const struct recording_info *perfdata_info(const struct perfdata *data)
{
    return &data->metadata.info;
}

bool perfdata_own_symbols(const struct perfdata *data, struct bytes *symbols)
{
    const GByteArray *saved = data->metadata.own_symbols;

    if (saved)
        *symbols = (struct bytes){saved->data, saved->len};
    return saved != NULL;
}

uint64_t perfdata_sample_record_count(const struct perfdata *data)
{
    return data->sample_record_count;
}

bool perfdata_percent_read(const struct perfdata *data, unsigned *percent)
{
    uint64_t position = 0;
    uint64_t size = 0;

    for (guint i = 0; i < data->inputs->len; i++) {
        const struct input *input = g_ptr_array_index(data->inputs, i);

        position += input->position;
        size += input->size;
    }

    *percent = size ? (unsigned)(100 * position / size) : 0;
    return size != 0;
}
