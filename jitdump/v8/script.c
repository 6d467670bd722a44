#include "v8/script.h"

#include <stdlib.h>

#include "agent/records.h"
#include "agent/script_table.h"
#include "v8/heap_string.h"
#include "v8/layout.h"

/* These fields have no constants, but follow ones that do. */
#define LINE_OFFSET_AFTER_NAME 8
#define COLUMN_OFFSET_AFTER_NAME 16
#define ID_AFTER_LINE_ENDS 8
#define FIRST_FLAGS_AFTER_LINE_ENDS 40
#define LAST_FLAGS_AFTER_LINE_ENDS 56

#define RUNTIME_SCRIPT_PREFIX "node:"

/* Up to V8 11, a function that the debugger or coverage has touched reaches its script here. */
#define DEBUG_INFO_SCRIPT_OFFSET 24

static struct heap_reader script_reader = {.table = "Scripts and source lines"};
static struct heap_reader string_reader = {.table = "Script names and text"};

static void copy_line_ends(uint32_t *to, const void *line_ends, size_t count)
{
    const tagged *ends = line_ends;

    for (size_t i = 0; i < count; i++)
        to[i] = (uint32_t)smi_value(ends[i]);
}

static tagged find_script(const struct heap_reader *reader, tagged function)
{
    if (heap_type(reader, function) != v8_layout.type.function)
        return 0;

    tagged script = heap_field(reader, function, v8_layout.function.script);
    if (heap_type(reader, script) == v8_layout.type.debug_info)
        script = heap_field(reader, script, DEBUG_INFO_SCRIPT_OFFSET);

    return heap_type(reader, script) == v8_layout.type.script ? script : 0;
}

/* Reads all but the strings. */
static bool describe(const struct heap_reader *reader, tagged script,
                     struct script_description *description)
{
    tagged id = heap_field(reader, script, v8_layout.script.line_ends + ID_AFTER_LINE_ENDS);
    tagged line = heap_field(reader, script, v8_layout.script.name + LINE_OFFSET_AFTER_NAME);
    tagged column = heap_field(reader, script, v8_layout.script.name + COLUMN_OFFSET_AFTER_NAME);
    if (!is_smi(id) || !is_smi(line) || !is_smi(column))
        return false;

    description->engine_id = (uint32_t)smi_value(id);
    description->line_offset = smi_value(line);
    description->column_offset = smi_value(column);

    tagged line_ends = heap_field(reader, script, v8_layout.script.line_ends);
    const tagged *ends;
    if (!heap_tagged_array(reader, line_ends, &ends, &description->line_count))
        return heap_is_placeholder(reader, line_ends);

    description->line_ends = ends;
    return description->line_count == 0 || is_smi(ends[0]);
}

/* The sourceURL follows the flags, which are the only small integer in that part of a script. */
static tagged find_source_url(const struct heap_reader *reader, tagged script)
{
    for (int offset = FIRST_FLAGS_AFTER_LINE_ENDS; offset <= LAST_FLAGS_AFTER_LINE_ENDS;
         offset += (int)sizeof(tagged)) {
        int flags = v8_layout.script.line_ends + offset;

        if (is_smi(heap_field(reader, script, flags)))
            return heap_field(reader, script, flags + (int)sizeof(tagged));
    }

    return 0;
}

/* These may be any value, and strings have many forms, so their reads never become trusted. */
static uint32_t log_with_strings(tagged script, struct script_description description)
{
    static struct string_buffer name;
    static struct string_buffer source_url;
    const struct heap_reader *reader = &string_reader;

    description.name =
        heap_string(reader, heap_field(&script_reader, script, v8_layout.script.name), &name);
    if (span_starts_with(description.name, RUNTIME_SCRIPT_PREFIX))
        return record_script(&description);

    uint16_t *copy = NULL;
    description.source_url =
        heap_string(reader, find_source_url(&script_reader, script), &source_url);
    description.source = heap_string_units(
        reader, heap_field(&script_reader, script, v8_layout.script.source), &copy);

    uint32_t id = record_script(&description);
    free(copy);
    return id;
}

struct logged_script script_log(uint32_t isolate, tagged function)
{
    struct heap_reader *reader = &script_reader;
    struct script_description description = {.isolate = isolate, .copy_line_ends = copy_line_ends};

    if (!function || !heap_reader_is_on(reader))
        return (struct logged_script){0};

    tagged script = find_script(reader, function);
    if (!heap_verdict(reader, script && describe(reader, script, &description)))
        return (struct logged_script){0};

    uint32_t *id = script_table_slot((struct script_key){
        .isolate = isolate,
        .engine_id = description.engine_id,
        .line_count = (uint32_t)description.line_count,
    });

    if (!*id)
        *id = log_with_strings(script, description);

    return (struct logged_script){
        .id = *id,
        .engine_id = description.engine_id,
        .has_lines = description.line_count > 0,
    };
}
