#include "perfdata/metadata.h"

#include "perfdata/own_recording.h"

void metadata_init(struct metadata *metadata)
{
    *metadata = (struct metadata){
        .build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    sources_init(&metadata->sources);
}

void metadata_clear(struct metadata *metadata)
{
    sources_clear(&metadata->sources);
    g_free(metadata->info.command_line);
    g_free(metadata->info.architecture);
    g_free(metadata->info.kernel_release);
    g_hash_table_unref(metadata->build_ids);
    g_clear_pointer(&metadata->own_symbols, g_byte_array_unref);
}

static const char *read_sized_string(struct reader *reader)
{
    struct reader padded = reader_of(reader_bytes(reader, reader_u32(reader)));

    return reader_string(&padded);
}

static void set_text(char **field, const char *text)
{
    g_free(*field);
    *field = *text ? g_utf8_make_valid(text, -1) : NULL;
}

static void read_architecture(struct metadata *metadata, struct reader *reader)
{
    set_text(&metadata->info.architecture, read_sized_string(reader));
}

static void read_kernel_release(struct metadata *metadata, struct reader *reader)
{
    set_text(&metadata->info.kernel_release, read_sized_string(reader));
}

static void read_command_line(struct metadata *metadata, struct reader *reader)
{
    g_autoptr(GString) line = g_string_new(NULL);
    uint32_t count = reader_u32(reader);

    for (uint32_t i = 0; i < count && !reader->failed; i++) {
        if (i)
            g_string_append_c(line, ' ');
        g_string_append(line, read_sized_string(reader));
    }

    if (!reader->failed)
        set_text(&metadata->info.command_line, line->str);
}

static void read_event_names(struct metadata *metadata, struct reader *reader)
{
    uint32_t count = reader_u32(reader);
    uint32_t attr_size = reader_u32(reader);

    for (uint32_t i = 0; i < count && !reader->failed; i++) {
        reader_skip(reader, attr_size);
        uint32_t id_count = reader_u32(reader);
        const char *name = read_sized_string(reader);
        struct bytes ids = reader_array(reader, id_count, sizeof(uint64_t));

        uint32_t index = id_count ? sources_find_id(&metadata->sources, bytes_u64(ids, 0)) : i;
        if (!reader->failed)
            sources_rename(&metadata->sources, index, name);
    }
}

static bool add_build_id(struct metadata *metadata, uint16_t misc, struct bytes body)
{
    struct reader reader = reader_of(body);
    struct perf_build_id_entry entry;

    reader_copy(&reader, &entry, sizeof entry);
    const char *path = reader_string(&reader);
    if (reader.failed)
        return false;

    /* A guest's files have the same paths as the host's. */
    if ((misc & PERF_RECORD_MISC_CPUMODE_MASK) > PERF_RECORD_MISC_USER)
        return true;

    struct build_id *id = g_new0(struct build_id, 1);
    id->size =
        misc & RECORD_MISC_BUILD_ID_SIZE ? MIN(entry.size, BUILD_ID_MAX_SIZE) : BUILD_ID_MAX_SIZE;
    memcpy(id->bytes, entry.bytes, id->size);
    g_hash_table_insert(metadata->build_ids, g_strdup(path), id);
    return true;
}

static void read_build_ids(struct metadata *metadata, struct reader *reader)
{
    while (reader->left && !reader->failed) {
        struct perf_event_header header;

        reader_copy(reader, &header, sizeof header);
        if (!add_build_id(metadata, header.misc, reader_bytes(reader, header.size - sizeof header)))
            reader->failed = true;
    }
}

static void read_own_symbols(struct metadata *metadata, struct reader *reader)
{
    struct bytes all = reader_bytes(reader, reader->left);

    if (!metadata->own_symbols)
        metadata->own_symbols = g_byte_array_append(g_byte_array_new(), all.data, all.size);
}

static void (*const feature_readers[])(struct metadata *, struct reader *) = {
    [PERF_FEATURE_BUILD_ID] = read_build_ids,     [PERF_FEATURE_OS_RELEASE] = read_kernel_release,
    [PERF_FEATURE_ARCH] = read_architecture,      [PERF_FEATURE_CMDLINE] = read_command_line,
    [PERF_FEATURE_EVENT_DESC] = read_event_names, [PERF_FEATURE_OWN_SYMBOLS] = read_own_symbols,
};

bool metadata_wants_feature(uint64_t feature)
{
    return feature < G_N_ELEMENTS(feature_readers) && feature_readers[feature];
}

bool metadata_add_feature(struct metadata *metadata, uint64_t feature, struct bytes content)
{
    struct reader reader = reader_of(content);

    if (content.size && metadata_wants_feature(feature))
        feature_readers[feature](metadata, &reader);
    return !reader.failed;
}

static bool add_attr_record(struct metadata *metadata, struct bytes body)
{
    struct reader size_field = reader_at(body, offsetof(struct perf_event_attr, size));
    uint32_t size = reader_u32(&size_field);

    struct reader reader = reader_of(body);
    struct bytes attr = reader_bytes(&reader, size ? size : PERF_ATTR_SIZE_VER0);

    return attr.size >= PERF_ATTR_SIZE_VER0 &&
           sources_add(&metadata->sources, attr, reader_bytes(&reader, reader.left));
}

static bool add_update_record(struct metadata *metadata, struct bytes body)
{
    struct reader reader = reader_of(body);
    uint64_t kind = reader_u64(&reader);
    uint32_t index = sources_find_id(&metadata->sources, reader_u64(&reader));

    if (kind == EVENT_UPDATE_NAME)
        sources_rename(&metadata->sources, index, reader_string(&reader));
    return !reader.failed;
}

static bool add_feature_record(struct metadata *metadata, struct bytes body)
{
    struct reader reader = reader_of(body);
    uint64_t feature = reader_u64(&reader);

    return !reader.failed &&
           metadata_add_feature(metadata, feature, reader_bytes(&reader, reader.left));
}

bool metadata_add_record(struct metadata *metadata, const struct record *record)
{
    switch (record->type) {
    case RECORD_BUILD_ID:
        return add_build_id(metadata, record->misc, record->body);
    case RECORD_ATTR:
        return metadata->is_sealed || add_attr_record(metadata, record->body);
    case RECORD_EVENT_UPDATE:
        return metadata->is_sealed || add_update_record(metadata, record->body);
    case RECORD_FEATURE:
        return metadata->is_sealed || add_feature_record(metadata, record->body);
    default:
        return true;
    }
}

void metadata_complete_mapping(const struct metadata *metadata, struct mapping_event *mapping)
{
    if (mapping->build_id.size)
        return;

    /* The kernel's mapping has the name of a symbol after its path. */
    const char *path = g_str_has_prefix(mapping->path, KERNEL_PATH) ? KERNEL_PATH : mapping->path;
    const struct build_id *id = g_hash_table_lookup(metadata->build_ids, path);
    if (id)
        mapping->build_id = *id;
}
