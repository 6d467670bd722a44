#include "sources/source_map.h"

#include "base/json_read.h"
#include "base/text.h"

#define MAP_VERSION 3
#define DEEPEST_NESTING 32
#define XSSI_PREFIX ")]}"

/* Tools misplace a few segments, while a change to the text misplaces about half of those after it.
 */
#define MAX_CHECKED_SEGMENTS 2048
#define MAX_MISFIT_PERCENT 5

static json_object *string_element(json_object *array, size_t index)
{
    json_object *value = json_element(array, index);

    return json_object_is_type(value, json_type_string) ? value : NULL;
}

static void release_json(gpointer object)
{
    json_object_put(object);
}

static GBytes *share_content(json_object *string)
{
    if (!string)
        return NULL;

    struct bytes text = json_text(string);

    return g_bytes_new_with_free_func(text.data, text.size, release_json, json_object_get(string));
}

static char *join_root(const char *root, const char *name)
{
    if (!name || !root || !*root || strstr(name, "://"))
        return g_strdup(name);
    return g_strconcat(root, g_str_has_suffix(root, "/") ? "" : "/", name, NULL);
}

static bool add_plain_map(struct source_map *map, json_object *json, struct place start,
                          GError **error)
{
    const char *root = json_object_get_string(json_member(json, "sourceRoot", json_type_string));
    json_object *mappings = json_member(json, "mappings", json_type_string);
    json_object *sources = json_member(json, "sources", json_type_array);
    json_object *contents = json_member(json, "sourcesContent", json_type_array);
    json_object *names = json_member(json, "names", json_type_array);
    struct section section = {start, map->sources->len, (uint32_t)json_length(sources),
                              map->names->len, (uint32_t)json_length(names)};

    if (!mappings || !sources)
        return fail(error, "it has no \"%s\"", mappings ? "sources" : "mappings");

    for (size_t i = 0; i < section.source_count; i++) {
        struct map_source source = {
            .reference = join_root(root, json_object_get_string(string_element(sources, i))),
            .content = share_content(string_element(contents, i)),
        };

        g_array_append_val(map->sources, source);
    }

    for (size_t i = 0; i < section.name_count; i++)
        g_ptr_array_add(map->names, (gpointer)json_object_get_string(string_element(names, i)));

    return mappings_decode(json_text(mappings), &section, map->segments, error);
}

/* The JSON parser limits the depth. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool add_map(struct source_map *map, json_object *json, struct place start, GError **error)
{
    json_object *sections = json_member(json, "sections", json_type_array);

    if (json_object_get_int(json_object_object_get(json, "version")) != MAP_VERSION)
        return fail(error, "it is not a source map of version %d", MAP_VERSION);
    if (!sections)
        return add_plain_map(map, json, start, error);

    for (size_t i = 0; i < json_length(sections); i++) {
        json_object *section = json_object_array_get_idx(sections, i);
        json_object *offset = json_member(section, "offset", json_type_object);
        json_object *inner = json_member(section, "map", json_type_object);
        int32_t line = json_object_get_int(json_member(offset, "line", json_type_int));
        int32_t column = json_object_get_int(json_member(offset, "column", json_type_int));
        struct segment boundary = {.source = NO_INDEX, .name = NO_INDEX};

        if (!offset || !inner || line < 0 || column < 0 ||
            __builtin_add_overflow(line, start.line, &boundary.generated.line) ||
            __builtin_add_overflow(column, line ? 0 : start.column, &boundary.generated.column))
            return fail(error, "its section %zu lacks a map or a valid offset", i + 1);

        /* The last segment of the section before must not reach into this one. */
        g_array_append_val(map->segments, boundary);
        if (!add_map(map, inner, boundary.generated, error))
            return false;
    }

    return true;
}

static json_object *parse_json(struct bytes text, GError **error)
{
    text_take_prefix(&text, BYTE_ORDER_MARK);
    if (text_take_prefix(&text, XSSI_PREFIX))
        text_take_line(&text);

    return json_parse(text, DEEPEST_NESTING, NULL, error);
}

static void find_ranges_of_sources(struct source_map *map)
{
    for (guint i = 0; i < map->segments->len; i++) {
        struct segment *segment = &g_array_index(map->segments, struct segment, i);

        if (segment->source == NO_INDEX)
            continue;

        struct map_source *source =
            &g_array_index(map->sources, struct map_source, segment->source);

        if (!source->end_segment)
            source->first_segment = i;
        source->end_segment = i + 1;

        if (!source->reference)
            segment->source = NO_INDEX;
    }
}

static void clear_source(gpointer data)
{
    struct map_source *source = data;

    g_free(source->reference);
    g_bytes_unref(source->content);
}

struct source_map *source_map_parse(struct bytes text, GError **error)
{
    struct source_map *map = g_new0(struct source_map, 1);

    map->sources = g_array_new(FALSE, FALSE, sizeof(struct map_source));
    g_array_set_clear_func(map->sources, clear_source);
    map->names = g_ptr_array_new();
    map->segments = g_array_new(FALSE, FALSE, sizeof(struct segment));
    map->json = parse_json(text, error);

    if (!map->json || !add_map(map, map->json, (struct place){0}, error)) {
        source_map_free(map);
        return NULL;
    }

    map->debug_id = json_object_get_string(json_member(map->json, "debugId", json_type_string));
    mappings_sort(map->segments);
    find_ranges_of_sources(map);
    return map;
}

void source_map_free(struct source_map *map)
{
    if (!map)
        return;

    g_array_unref(map->segments);
    g_ptr_array_unref(map->names);
    g_array_unref(map->sources);
    json_object_put(map->json);
    g_free(map);
}

static bool is_inside_word(struct bytes text, size_t offset)
{
    return g_ascii_isalpha(byte_at(text, offset - 1)) && g_ascii_isalpha(byte_at(text, offset));
}

/* `source` is NO_INDEX for the generated text. */
static bool segments_fit(const struct source_map *map, size_t first, size_t end, int32_t source,
                         const struct text_index *text)
{
    size_t checked = 0;
    size_t misfits = 0;

    for (size_t i = first; i < end; i += (end - first) / MAX_CHECKED_SEGMENTS + 1) {
        const struct segment *segment = &g_array_index(map->segments, struct segment, i);

        if (segment->source == NO_INDEX || (source != NO_INDEX && segment->source != source))
            continue;

        /* Some tools give every character a segment, and some count a BOM as a column. */
        bool may_split_word =
            (i && segment[-1].generated.column == segment->generated.column - 1) ||
            (source != NO_INDEX && !segment->original.line);
        size_t offset =
            text_index_offset(text, source == NO_INDEX ? segment->generated : segment->original);

        checked++;
        misfits += offset == NO_OFFSET || (!may_split_word && is_inside_word(text->text, offset));
    }

    return misfits * 100 <= checked * MAX_MISFIT_PERCENT;
}

bool source_map_fits_generated(const struct source_map *map, const struct text_index *text)
{
    return segments_fit(map, 0, map->segments->len, NO_INDEX, text);
}

bool source_map_fits_original(const struct source_map *map, int32_t source,
                              const struct text_index *text)
{
    const struct map_source *entry = &g_array_index(map->sources, struct map_source, source);

    return segments_fit(map, entry->first_segment, entry->end_segment, source, text);
}
