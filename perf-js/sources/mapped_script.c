#include "sources/mapped_script.h"

#include "base/text.h"
#include "sources/directive.h"
#include "sources/function_name.h"
#include "sources/source_map.h"
#include "sources/url.h"

/* Enough for "async function * name (". */
#define MAX_HEAD_WORDS 3

/* Each part is made when it is first needed. */
struct original_file {
    const char *url;
    bool was_sought;
    GBytes *text; /* without a BOM */
    struct text_index index;
    struct tokens tokens;
};

struct mapped_script {
    struct source_store *store;
    struct warnings *warnings;
    const struct script *script;
    const char *url;
    GBytes *text;

    struct source_map *map;
    const char *map_base;    /* what its sources are relative to */
    struct text_index index; /* of the text after any BOM */
    struct place origin;     /* of that text, as the engine counts */
    struct original_file *files;
};

struct mapped_script *mapped_script_new(struct source_store *store, const struct script *script,
                                        const char *url, struct warnings *warnings)
{
    struct mapped_script *mapped = g_new(struct mapped_script, 1);

    *mapped = (struct mapped_script){
        .store = store,
        .warnings = warnings,
        .script = script,
        .url = url,
        .text = source_store_generated(store, script, url),
    };
    return mapped;
}

void mapped_script_free(struct mapped_script *mapped)
{
    for (guint i = 0; mapped->files && i < mapped->map->sources->len; i++) {
        tokens_clear(&mapped->files[i].tokens);
        text_index_clear(&mapped->files[i].index);
        g_bytes_unref(mapped->files[i].text);
    }

    g_free(mapped->files);
    text_index_clear(&mapped->index);
    source_map_free(mapped->map);
    g_bytes_unref(mapped->text);
    g_free(mapped);
}

static GBytes *read_map(struct mapped_script *mapped, struct bytes reference, GError **error)
{
    bool is_named_by_file = mapped->script && *mapped->script->name == '/';
    struct bytes data = reference;

    mapped->map_base = is_named_by_file ? mapped->script->name : mapped->url;
    if (text_take_prefix(&data, "data:")) {
        GBytes *content = url_decode_data(data);

        if (!content)
            fail(error, "its data: URL is malformed");
        return content;
    }

    mapped->map_base = url_resolve(mapped->map_base, text_intern(reference));

    GBytes *content = source_store_file(mapped->store, mapped->script, mapped->map_base);

    /* Many packages are published without the maps that they name. */
    if (!content && !url_is_in_package(mapped->url))
        fail(error, "%s is not a local file that can be read", mapped->map_base);
    return content;
}

static bool check_map(struct mapped_script *mapped, GError **error)
{
    struct bytes text = bytes_of_gbytes(mapped->text);
    struct bytes debug_id = script_directive(text, "debugId");

    if (debug_id.size && mapped->map->debug_id &&
        g_ascii_strcasecmp(text_intern(debug_id), mapped->map->debug_id) != 0)
        return fail(error, "its debug id is that of another build");

    if (mapped->script)
        mapped->origin = (struct place){mapped->script->line_offset, mapped->script->column_offset};
    if (text_take_prefix(&text, BYTE_ORDER_MARK) && mapped->origin.column < INT32_MAX)
        mapped->origin.column++;

    text_index_init(&mapped->index, text);
    return source_map_fits_generated(mapped->map, &mapped->index) ||
           fail(error, "it does not fit the script, so it must be from another build");
}

void mapped_script_load_map(struct mapped_script *mapped)
{
    struct bytes reference = script_directive(bytes_of_gbytes(mapped->text), MAP_DIRECTIVE);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) content = reference.size ? read_map(mapped, reference, &error) : NULL;

    if (content)
        mapped->map = source_map_parse(bytes_of_gbytes(content), &error);

    if (mapped->map && check_map(mapped, &error))
        mapped->files = g_new0(struct original_file, mapped->map->sources->len);
    else
        g_clear_pointer(&mapped->map, source_map_free);

    if (error)
        warnings_add(mapped->warnings,
                     "cannot use the source map of %s: %s. Its positions are those of the "
                     "generated code",
                     *mapped->url ? mapped->url : "a script with no name", error->message);
}

static const struct map_source *source_at(const struct mapped_script *mapped, int32_t source)
{
    return &g_array_index(mapped->map->sources, struct map_source, source);
}

static const char *url_of_source(struct mapped_script *mapped, int32_t source)
{
    struct original_file *file = &mapped->files[source];

    if (!file->url)
        file->url = url_resolve(mapped->map_base, source_at(mapped, source)->reference);
    return file->url;
}

static struct original_file *load_original(struct mapped_script *mapped, int32_t source)
{
    struct original_file *file = &mapped->files[source];
    GBytes *embedded = source_at(mapped, source)->content;

    if (file->was_sought)
        return file;
    file->was_sought = true;

    g_autoptr(GBytes) whole =
        embedded ? g_bytes_ref(embedded)
                 : source_store_file(mapped->store, mapped->script, url_of_source(mapped, source));
    struct bytes text = bytes_of_gbytes(whole);

    if (!whole)
        return file;

    text_take_prefix(&text, BYTE_ORDER_MARK);
    text_index_init(&file->index, text);

    if (embedded || source_map_fits_original(mapped->map, source, &file->index))
        file->text = g_bytes_new_from_bytes(whole, g_bytes_get_size(whole) - text.size, text.size);
    else
        warnings_add(mapped->warnings,
                     "%s has changed since it was built. Its lines are those of that build",
                     file->url);
    return file;
}

/* The line is -1 if the position is unknown, and the column if only that is. */
static struct place place_of(const struct mapped_script *mapped, struct source_position position)
{
    int64_t line = (int64_t)position.line - 1 - mapped->origin.line;
    int64_t column = (int64_t)position.column - 1 - (line ? 0 : mapped->origin.column);

    return (struct place){position.line ? (int32_t)CLAMP(line, -1, INT32_MAX) : -1,
                          position.column ? (int32_t)CLAMP(column, 0, INT32_MAX) : -1};
}

struct original_position mapped_script_find(struct mapped_script *mapped,
                                            struct source_position position)
{
    const struct segment *segment =
        mapped->map ? mappings_find(mapped->map->segments, place_of(mapped, position)) : NULL;

    if (!segment)
        return (struct original_position){0};

    return (struct original_position){
        .url = url_of_source(mapped, segment->source),
        .position = {segment->original.line + 1,
                     position.column ? segment->original.column + 1 : 0},
        .source = segment->source,
    };
}

GBytes *mapped_script_text(struct mapped_script *mapped, struct original_position original)
{
    return original.url ? load_original(mapped, original.source)->text : mapped->text;
}

/* A word of the generated text. */
struct word {
    struct bytes text;
    size_t offset;
    struct place place;
};

/* The word before this one on its line, with only bytes of `gap` between them. It may be empty. */
static struct word word_before(const struct mapped_script *mapped, struct word word,
                               const char *gap)
{
    struct bytes text = mapped->index.text;

    while (byte_at(text, word.offset - 1) && strchr(gap, text.data[word.offset - 1])) {
        word.offset--;
        word.place.column--;
    }

    size_t end = word.offset;
    while (is_word_byte(byte_at(text, word.offset - 1)))
        word.place.column -= (int32_t)utf16_units_of(text.data[--word.offset]);

    word.text = bytes_slice(text, word.offset, end - word.offset);
    return word;
}

/* A segment that merely covers the word was made for some other token, and says nothing of it. */
static const struct segment *segment_of(const struct mapped_script *mapped, struct word word)
{
    const struct segment *segment = mappings_find(mapped->map->segments, word.place);

    return segment && segment->generated.column == word.place.column ? segment : NULL;
}

static const char *name_in_map(const struct mapped_script *mapped, struct word word)
{
    const struct segment *segment = segment_of(mapped, word);
    const char *name = segment && segment->name != NO_INDEX
                           ? g_ptr_array_index(mapped->map->names, segment->name)
                           : NULL;

    return name && *name ? text_intern(bytes_of_string(name)) : NULL;
}

static const char *name_in_original(struct mapped_script *mapped, struct word word)
{
    const struct segment *segment = segment_of(mapped, word);
    struct original_file *file = segment ? load_original(mapped, segment->source) : NULL;

    if (!file || !file->text)
        return NULL;

    if (!file->tokens.items)
        tokens_init(&file->tokens, file->index.text);
    return function_name_at(&file->tokens, text_index_offset(&file->index, segment->original));
}

static bool word_is(struct word word, const char *text)
{
    return word.text.size && bytes_equal(word.text, bytes_of_string(text));
}

static bool is_in_head(struct word word, const char *name)
{
    return word_is(word, "function") || word_is(word, "async") || word_is(word, "constructor") ||
           word_is(word, name);
}

/*
 * The engine's position is that of the parameters, or of "async" or "class". Tools differ in which
 * tokens of a head they map, so each is tried, and then the variable that the function is put in.
 */
const char *mapped_script_name(struct mapped_script *mapped, struct source_position position,
                               const char *name)
{
    struct word start = {.place = place_of(mapped, position)};

    start.offset = mapped->map ? text_index_offset(&mapped->index, start.place) : NO_OFFSET;

    /* The script's top level, and what the engine makes of fields, have no name in any source. */
    if (start.offset == NO_OFFSET || !start.offset || *name == '<')
        return name;

    struct word word = word_before(mapped, start, " *");
    const char *found = word_is(word, name) ? name_in_map(mapped, word) : NULL;

    /* An accessor's name is "get x", of which only the last word is next to the parameters. */
    const char *last_word = strchr(name, ' ') ? strrchr(name, ' ') + 1 : name;

    for (int i = 0; i < MAX_HEAD_WORDS && is_in_head(word, last_word); i++) {
        found = found ? found : name_in_original(mapped, word);
        word = word_before(mapped, word, " *");
    }

    found = found ? found : name_in_original(mapped, start);
    if (!found && !word.text.size) {
        word = word_before(mapped, word, " =");
        found = word_is(word, name) ? name_in_map(mapped, word) : NULL;
    }

    return found ? found : name;
}
