#include "jsc/script.h"

#include <stdio.h>
#include <stdlib.h>

#include "agent/probe.h"
#include "agent/utf8.h"
#include "jsc/host.h"
#include "jsc/place_table.h"

/* Offsets in a ScriptExecutable and in a SourceProvider. What is read there is checked. */
#define EXECUTABLE_SOURCE 40
#define PROVIDER_URL 72
#define PROVIDER_TEXT 128 /* in jsc's kind of provider */

#define STRING_IS_LATIN1 4U
#define MAX_URL_LENGTH 4096U

/* WTF::StringImpl */
struct string {
    uint32_t references;
    uint32_t length;
    uintptr_t units;
    uint32_t flags;
};

/* JSC::SourceCode. Not all versions have the last two. */
struct source_code {
    uintptr_t provider;
    uint32_t start;
    uint32_t end;
    uint32_t line; /* from 0 */
    uint32_t column;
};

/* A function's name is the same in all tiers once "JSC-<tier>:" is taken off. */
static struct span without_tier(struct span name)
{
    const char *rest = memchr(name.data, ':', name.size);

    return (struct span){rest, rest ? name.size - (size_t)(rest - (const char *)name.data) : 0};
}

static bool read_memory(uintptr_t address, void *result, size_t size)
{
    if (!probe_readable(address, size))
        return false;

    memcpy(result, (const void *)address, size);
    return true;
}

static bool read_string(uintptr_t field, struct string *string)
{
    uintptr_t address = 0;

    return read_memory(field, &address, sizeof address) && address % sizeof address == 0 &&
           read_memory(address, string, offsetof(struct string, flags) + sizeof string->flags) &&
           string->references && string->length;
}

static size_t unit_size(const struct string *string)
{
    return string->flags & STRING_IS_LATIN1 ? sizeof(uint8_t) : sizeof(uint16_t);
}

/* The unit must be readable. */
static uint16_t unit_at(const struct string *string, size_t index)
{
    uint16_t unit = 0;

    memcpy(&unit, (const void *)(string->units + index * unit_size(string)), unit_size(string));
    return unit;
}

static struct span read_url(uintptr_t provider)
{
    static uint16_t units[MAX_URL_LENGTH];
    static uint8_t bytes[MAX_URL_LENGTH * MAX_UTF8_PER_UNIT];
    struct string url;

    if (!read_string(provider + PROVIDER_URL, &url) || url.length > MAX_URL_LENGTH ||
        !probe_readable(url.units, url.length * unit_size(&url)))
        return (struct span){0};

    for (size_t i = 0; i < url.length; i++) {
        units[i] = unit_at(&url, i);
        if (units[i] < ' ')
            return (struct span){0};
    }

    return (struct span){bytes, utf8_encode(units, url.length, bytes)};
}

static uint32_t find_script(uintptr_t provider)
{
    struct span url = read_url(provider);

    const struct place *known = place_table_find(PLACE_OF_SCRIPT, url);
    if (known)
        return known->script;

    struct place *added = place_table_add(PLACE_OF_SCRIPT, url);
    if (!added)
        return 0;

    added->script = record_script(&(struct script_description){.name = url});
    return added->script;
}

/* The fields are a line and a column if that column leads back to the start of a line. */
static bool has_position(const struct source_code *source)
{
    struct string text;

    /* Bun runs a translation of each file, whose lines are not the user's. */
    if (jsc_host() != JSC_HOST_SHELL || source->column > source->start ||
        !read_string(source->provider + PROVIDER_TEXT, &text) || source->end > text.length)
        return false;

    size_t line_start = source->start - source->column;
    if (!line_start || !source->line)
        return !line_start && !source->line;

    return probe_readable(text.units + (line_start - 1) * unit_size(&text), unit_size(&text)) &&
           unit_at(&text, line_start - 1) == '\n';
}

static struct place read_place(uintptr_t executable)
{
    static int can_probe = -1;
    struct source_code source;

    if (can_probe < 0)
        can_probe = probe_works();
    if (!can_probe || !read_memory(executable + EXECUTABLE_SOURCE, &source, sizeof source) ||
        source.start > source.end)
        return (struct place){0};

    uint32_t script = find_script(source.provider);
    if (script && has_position(&source))
        return (struct place){script, source.line + 1, source.column + 1};
    return (struct place){.script = script};
}

/* Adds the position to `name`. The caller frees the result when it is done with the name. */
static char *add_position(struct span *name, struct place place)
{
    char *text = NULL;

    if (!place.line || asprintf(&text, "%.*s:%u:%u", (int)name->size, (const char *)name->data,
                                place.line, place.column) < 0)
        return NULL;

    *name = span_of(text);
    return text;
}

/* Functions with the same text have the same name, and their compiled code could be either's. */
static void remember_function(struct span name, struct place place)
{
    struct place *known = place_table_find(PLACE_OF_FUNCTION, name);
    struct place *added = known ? NULL : place_table_add(PLACE_OF_FUNCTION, name);

    if (added)
        *added = place;
    else if (known && memcmp(known, &place, sizeof place) != 0)
        *known = (struct place){.script = known->script == place.script ? place.script : 0};
}

uint32_t script_record_bytecode(const struct bytecode_description *bytecode, uintptr_t executable)
{
    struct bytecode_description placed = *bytecode;
    struct place place = read_place(executable);

    remember_function(without_tier(bytecode->name), place);

    char *name = add_position(&placed.name, place);
    placed.script = place.script;

    uint32_t id = record_bytecode(&placed);
    free(name);
    return id;
}

uint32_t script_record_code(const struct code_description *code)
{
    struct code_description placed = *code;
    const struct place *known = place_table_find(PLACE_OF_FUNCTION, without_tier(code->name));
    struct place place = known ? *known : (struct place){0};

    char *name = add_position(&placed.name, place);
    placed.script = place.script;

    uint32_t id = record_code(&placed);
    free(name);
    return id;
}
