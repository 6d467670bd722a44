/* The source, bytecode and history of the hottest JavaScript functions. */
#include "output/excerpts.h"
#include "output/html/digest.h"
#include "output/text_parts.h"
#include "profile/listing.h"

#define MAX_ANNOTATIONS 2000
#define MAX_ROWS 20000 /* of all functions together; the one that passes it is the last */
#define CONTEXT_ROWS 3 /* without samples, on each side of a sampled line or bytecode */
#define LONGEST_WHOLE_LISTING 60
#define MAX_MILESTONES 50
#define MAX_HELPERS 2
#define WINDOW_REST 60 /* characters of a long line, from the position on */

struct writer {
    const struct digest *digest;
    struct json *json;
    struct excerpts *excerpts;
    size_t row_count;

    const struct annotation *annotation;
    struct bytes source; /* empty if it is to be left out */
};

/* `row` is NULL for one without samples. */
static void open_row(struct writer *writer, const struct annotation_row *row)
{
    struct json *json = writer->json;

    writer->row_count++;
    json_open_object(json, NULL);
    if (!row)
        return;

    json_integer(json, "total", (int64_t)row->total.samples);
    json_open_object(json, "self");
    for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
        if (row->tiers[tier].samples)
            json_integer(json, tier_name(tier), (int64_t)row->tiers[tier].samples);
    }
    json_close_object(json);
}

/* NULL if the source has no such line. Use g_free. */
static char *row_text(const struct writer *writer, struct source_position position)
{
    struct bytes line = excerpts_line(writer->excerpts, writer->source, position.line);

    if (!line_is_long(line))
        return g_strndup((const char *)line.data, line.size);

    struct window window = excerpts_window(writer->excerpts, writer->source, position);
    g_autofree char *lead = window.lead;
    struct bytes shown = first_characters(window.rest, WINDOW_REST);

    return g_strdup_printf("%s%.*s%s", lead, (int)shown.size, (const char *)shown.data,
                           shown.size < window.rest.size ? ELLIPSIS : "");
}

static void write_source_row(struct writer *writer, struct source_position position,
                             const struct annotation_row *row)
{
    g_autofree char *text = row_text(writer, position);

    if (!text && !row)
        return;

    open_row(writer, row);
    json_integer(writer->json, "line", position.line);
    if (position.column)
        json_integer(writer->json, "column", position.column);
    json_string(writer->json, "text", text);
    json_close_object(writer->json);
}

static bool is_long(const struct writer *writer, int32_t line)
{
    return line_is_long(excerpts_line(writer->excerpts, writer->source, line));
}

/* Those of the lines that are the function's. A long line is mostly other functions' code. */
static void write_context(struct writer *writer, int64_t first, int64_t last)
{
    const struct annotation *annotation = writer->annotation;

    for (int64_t line = MAX(first, annotation->first_line);
         line <= MIN(last, annotation->last_line); line++) {
        if (!is_long(writer, (int32_t)line))
            write_source_row(writer, (struct source_position){.line = (int32_t)line}, NULL);
    }
}

static bool is_own(const struct writer *writer, const struct annotation_row *row)
{
    return annotation_has_line_of(writer->annotation, row->frame);
}

/* One for each sampled position of the line. `next` is where in the positions to go on. */
static void write_windows(struct writer *writer, int32_t line, guint *next)
{
    const GPtrArray *rows = writer->annotation->positions;

    for (; *next < rows->len; ++*next) {
        const struct annotation_row *row = g_ptr_array_index(rows, *next);

        if (is_own(writer, row) && row->frame->position.line > line)
            return;
        if (is_own(writer, row) && row->frame->position.line == line)
            write_source_row(writer, row->frame->position, row);
    }
}

static void write_own_lines(struct writer *writer)
{
    const struct annotation *annotation = writer->annotation;
    const struct function *function = annotation->function;
    guint next_position = 0;

    /* A script's top level spans the whole file, with functions that never ran. */
    bool is_script =
        !*function->name && function->position.line <= 1 && function->position.column <= 1;
    int64_t context = is_script ? 0 : CONTEXT_ROWS;
    int64_t next = annotation->first_line;
    int64_t wanted = is_script ? 0 : next; /* the last line of context that is still to come */

    for (guint i = 0; i < annotation->lines->len; i++) {
        const struct annotation_row *row = g_ptr_array_index(annotation->lines, i);
        int32_t line = row->frame->position.line;

        if (!is_own(writer, row))
            continue;

        write_context(writer, next, MIN(wanted, line - 1));
        write_context(writer, MAX(MAX(next, wanted + 1), line - context), line - 1);
        if (is_long(writer, line))
            write_windows(writer, line, &next_position);
        else
            write_source_row(writer, (struct source_position){.line = line}, row);

        next = (int64_t)line + 1;
        wanted = line + context;
    }
    write_context(writer, next, wanted);
}

static void write_lines(struct writer *writer)
{
    const GPtrArray *rows = writer->annotation->lines;

    json_open_array(writer->json, "lines");
    write_own_lines(writer);

    for (guint i = 0; i < rows->len; i++) {
        const struct annotation_row *row = g_ptr_array_index(rows, i);
        struct source_position line = {.line = row->frame->position.line};

        if (is_own(writer, row))
            continue;

        g_autofree char *place = source_text(row->frame->url, line);

        open_row(writer, row);
        json_string(writer->json, "elsewhere", line.line ? place : "line unknown");
        json_close_object(writer->json);
    }
    json_close_array(writer->json);
}

static bool is_near_samples(const GArray *rows, guint index)
{
    for (guint i = index - MIN(index, CONTEXT_ROWS); i <= index + CONTEXT_ROWS && i < rows->len;
         i++) {
        if (g_array_index(rows, struct listing_row, i).sums)
            return true;
    }
    return false;
}

static void write_helpers(struct writer *writer, const GArray *helpers)
{
    json_open_array(writer->json, "helpers");
    for (guint i = 0; i < MIN(helpers->len, MAX_HELPERS); i++) {
        const struct helper_row *helper = &g_array_index(helpers, struct helper_row, i);

        json_open_array(writer->json, NULL);
        json_integer(writer->json, NULL, digest_number(writer->digest, helper->function));
        json_integer(writer->json, NULL, (int64_t)helper->amount.samples);
        json_close_array(writer->json);
    }
    json_close_array(writer->json);
}

static void write_bytecodes(struct writer *writer)
{
    g_autoptr(GArray) rows = listing_rows(writer->digest->profile, writer->annotation);
    struct json *json = writer->json;
    guint skipped = 0;

    json_open_array(json, "bytecodes");
    for (guint i = 0; i < rows->len; i++) {
        const struct annotation_row *row = g_array_index(rows, struct listing_row, i).sums;
        const struct frame *frame = g_array_index(rows, struct listing_row, i).frame;

        if (rows->len > LONGEST_WHOLE_LISTING && !is_near_samples(rows, i)) {
            skipped++;
            continue;
        }

        open_row(writer, row);
        json_string(json, "text", frame->opcode ? frame->opcode : REMARK_UNKNOWN);
        if (skipped)
            json_integer(json, "skipped", skipped);
        if (annotation_has_line_of(writer->annotation, frame))
            json_integer(json, "line", frame->position.line);
        if (frame->offset != NO_BYTECODE)
            json_integer(json, "offset", frame->offset);
        if (frame->offset != NO_BYTECODE && frame->end_offset != frame->offset)
            json_integer(json, "endOffset", frame->end_offset);
        if (row && row->helpers)
            write_helpers(writer, row->helpers);
        json_close_object(json);
        skipped = 0;
    }
    json_close_array(json);
    json_integer(json, "skippedAtEnd", skipped);
}

static void write_history(struct writer *writer)
{
    const GPtrArray *history = writer->annotation->history;
    struct json *json = writer->json;

    json_integer(json, "milestoneCount", history->len);
    json_open_array(json, "history");
    for (guint i = 0; i < MIN(history->len, MAX_MILESTONES); i++) {
        const struct milestone *milestone = g_ptr_array_index(history, i);

        open_row(writer, NULL);
        json_number(json, "ms", digest_time_ms(writer->digest, milestone->time));
        json_string(json, "tier", tier_name(milestone->tier));
        if (milestone->deopt_kind) {
            json_string(json, "reason", milestone->reason);
            json_integer(json, "line",
                         profile_frame(writer->digest->profile, milestone->frame)->position.line);
        } else {
            json_integer(json, "bytes", (int64_t)milestone->size);
        }
        json_close_object(json);
    }
    json_close_array(json);
}

void digest_write_annotations(const struct digest *digest, bool with_source, struct json *json)
{
    const GArray *rows = digest->summary->functions;
    size_t count = MIN(rows->len, MAX_ANNOTATIONS);
    g_autofree const struct function **functions = g_new(const struct function *, count);

    for (size_t i = 0; i < count; i++)
        functions[i] = g_array_index(rows, struct function_row, i).function;

    g_autoptr(GPtrArray) annotations = annotations_of(digest->profile, functions, count);
    struct writer writer = {.digest = digest, .json = json, .excerpts = excerpts_new()};

    json_boolean(json, "hasSource", with_source);
    json_open_array(json, "annotations");
    for (size_t i = 0; i < count && writer.row_count < MAX_ROWS; i++) {
        uint32_t number = digest_number(digest, functions[i]);

        if (number == SMALLER_FRAMES)
            continue;

        writer.annotation = g_ptr_array_index(annotations, i);
        writer.source = with_source ? functions[i]->source : (struct bytes){0};

        json_open_object(json, NULL);
        json_integer(json, "function", number);
        write_lines(&writer);
        write_bytecodes(&writer);
        write_history(&writer);
        json_close_object(json);
    }
    json_close_array(json);
    excerpts_free(writer.excerpts);
}
