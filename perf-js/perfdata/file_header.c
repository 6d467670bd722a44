#include "perfdata/file_header.h"

#include "perfdata/file_kind.h"

#include <inttypes.h>

#define MAX_ATTR_SIZE 4096 /* the kernel takes none larger than a page */
#define MAX_SECTION_SIZE (1 << 28)

static bool lies_inside(const struct input *input, struct perf_file_section section)
{
    return section.offset <= input->size && section.size <= input->size - section.offset;
}

static struct bytes bytes_of(const GByteArray *array)
{
    return (struct bytes){array->data, array->len};
}

/* The section must lie inside the file. */
static GByteArray *read_section(struct input *input, struct perf_file_section section,
                                GError **error)
{
    if (section.size > MAX_SECTION_SIZE) {
        fail(error, "%s is corrupt: its header has a section of %" PRIu64 " bytes", input->name,
             section.size);
        return NULL;
    }

    g_autoptr(GByteArray) content = g_byte_array_set_size(g_byte_array_new(), section.size);
    ssize_t count = input_read(input, section.offset, content->data, section.size, error);

    return count < 0 ? NULL : g_byte_array_set_size(g_steal_pointer(&content), count);
}

static bool fail_in_header(const struct input *input, GError **error)
{
    return fail(error, "%s is cut short or corrupt: it ends before its first record; record again",
                input->name);
}

static bool read_attrs(struct input *input, const struct perf_file_header *header,
                       struct sources *sources, GError **error)
{
    struct perf_file_section id_section;
    uint64_t attr_size = header->attr_entry_size - sizeof id_section;

    if (attr_size < PERF_ATTR_SIZE_VER0 || attr_size > MAX_ATTR_SIZE || header->attrs.size == 0 ||
        header->attrs.size % header->attr_entry_size)
        return fail(error, "%s is corrupt: its list of events has an impossible size", input->name);
    if (!lies_inside(input, header->attrs))
        return fail_in_header(input, error);

    g_autoptr(GByteArray) entries = read_section(input, header->attrs, error);
    if (!entries)
        return false;

    /* Lists of ids do not overlap, so a small file cannot ask for one to be read many times. */
    uint64_t id_bytes = 0;

    for (struct reader reader = reader_of(bytes_of(entries)); reader.left;) {
        struct bytes attr = reader_bytes(&reader, attr_size);

        reader_copy(&reader, &id_section, sizeof id_section);
        id_bytes += id_section.size;
        if (!lies_inside(input, id_section) || id_bytes > input->size)
            return fail_in_header(input, error);

        g_autoptr(GByteArray) ids = read_section(input, id_section, error);
        if (!ids)
            return false;
        if (!sources_add(sources, attr, bytes_of(ids)))
            return fail(error, "%s is corrupt: it lists too many events", input->name);
    }
    return true;
}

static bool has_feature(const struct perf_file_header *header, unsigned feature)
{
    return header->features[feature / 64] >> (feature % 64) & 1;
}

/* The records are of use without the features, so damage here is only a warning. */
static bool read_features(struct input *input, const struct perf_file_header *header,
                          struct metadata *metadata, struct warnings *warnings, GError **error)
{
    uint64_t offset = header->data.offset + header->data.size;

    for (unsigned feature = 0; feature < PERF_FEATURE_BITS; feature++) {
        if (!has_feature(header, feature))
            continue;

        struct perf_file_section section;
        ssize_t count = input_read(input, offset, &section, sizeof section, error);
        if (count < 0)
            return false;
        offset += count;

        if (count != sizeof section || !lies_inside(input, section)) {
            warn_of_cut(warnings, input);
            continue;
        }
        if (!metadata_wants_feature(feature))
            continue;

        g_autoptr(GByteArray) content = read_section(input, section, error);
        if (!content)
            return false;
        if (!metadata_add_feature(metadata, feature, bytes_of(content)))
            warnings_add(warnings, "%s has a corrupt header; event names or build ids may be lost",
                         input->name);
    }
    return true;
}

static bool read_file_mode(struct input *input, struct file_layout *layout,
                           struct metadata *metadata, struct warnings *warnings, GError **error)
{
    struct perf_file_header header;
    ssize_t count = input_read(input, 0, &header, sizeof header, error);

    if (count < 0)
        return false;
    if (count != sizeof header)
        return fail_in_header(input, error);

    uint64_t end = 0;
    if (header.start.size < sizeof header || header.data.offset < header.start.size ||
        __builtin_add_overflow(header.data.offset, header.data.size, &end) || end == UNKNOWN_END)
        return fail(error, "%s is corrupt: its header has an impossible size or offset",
                    input->name);
    if (!read_attrs(input, &header, &metadata->sources, error))
        return false;
    if (header.data.offset > input->size)
        return fail_in_header(input, error);

    layout->records.start = header.data.offset;
    layout->has_more_files = has_feature(&header, PERF_FEATURE_DIR_FORMAT);

    /* perf fills in the size, and writes the features, as it exits. */
    if (header.data.size == 0) {
        layout->records.is_unfinished = true;
        warnings_add(warnings,
                     "%s is unfinished, because perf was killed or is still running; using the "
                     "records that it holds",
                     input->name);
        return true;
    }

    layout->records.end = end;
    return read_features(input, &header, metadata, warnings, error);
}

bool file_header_read(struct input *input, struct file_layout *layout, struct metadata *metadata,
                      struct warnings *warnings, GError **error)
{
    struct perf_pipe_header start;
    ssize_t count = input_read(input, 0, &start, sizeof start, error);

    if (count < 0 ||
        !file_kind_check(input->name, (struct bytes){(const uint8_t *)&start, count}, error))
        return false;
    if (count != sizeof start)
        return fail_in_header(input, error);

    *layout = (struct file_layout){
        .records = {.input = input, .start = sizeof start, .end = UNKNOWN_END},
        .is_pipe_mode = start.size == sizeof start,
    };
    if (layout->is_pipe_mode)
        return true;

    /* Event names and build ids come after the records, and are needed before them. */
    return input_make_seekable(input, &start, sizeof start, error) &&
           read_file_mode(input, layout, metadata, warnings, error);
}
