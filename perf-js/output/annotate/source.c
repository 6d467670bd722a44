/* A function's lines, each with its samples. */
#include "base/text.h"
#include "output/annotate/sheet.h"
#include "output/excerpts.h"

#define NARROWEST_TEXT 40
#define LINE_LABEL_WIDTH 10
#define TAB "    "

struct source_view {
    struct sheet sheet;
    const struct annotation *annotation;
    struct excerpts *excerpts;
    size_t room; /* columns for the text */
    guint next_position;
};

static struct bytes line_text(const struct source_view *view, int32_t line)
{
    return excerpts_line(view->excerpts, view->annotation->function->source, line);
}

/* Adds as much of `text` as there is room for after `lead`. */
static void add_text(struct source_view *view, const char *lead, struct bytes text)
{
    g_autoptr(GString) raw = g_string_new(lead);
    struct bytes start = first_characters(text, view->room + 1);

    g_string_append_len(raw, (const char *)start.data, (gssize)start.size);
    g_string_replace(raw, "\t", TAB, 0);

    g_autofree char *shown = text_printable(raw->str);
    bool is_cut = start.size < text.size || text_width(shown) > view->room;

    while (is_cut && text_width(shown) >= view->room)
        *g_utf8_prev_char(shown + strlen(shown)) = '\0';
    table_add_cell(view->sheet.table, "%s%s", shown, is_cut ? ELLIPSIS : "");
}

static void add_window(struct source_view *view, struct source_position position,
                       const struct annotation_row *row)
{
    struct window window =
        excerpts_window(view->excerpts, view->annotation->function->source, position);

    sheet_start_row(&view->sheet, row);
    table_add_cell(view->sheet.table, "%d:%d", position.line, position.column);
    add_text(view, window.lead, window.rest);
    g_free(window.lead);
}

/* One window for each sampled position of a line of the function's own file. */
static void add_windows(struct source_view *view, int32_t line)
{
    const GPtrArray *rows = view->annotation->positions;

    for (; view->next_position < rows->len; view->next_position++) {
        const struct annotation_row *row = g_ptr_array_index(rows, view->next_position);

        if (row->frame->url != view->annotation->function->url || row->frame->position.line > line)
            return;
        if (row->frame->position.line == line)
            add_window(view, row->frame->position, row);
    }
}

static void add_line(struct source_view *view, int32_t line, const struct annotation_row *row)
{
    struct bytes text = line_text(view, line);
    struct source_position start = view->annotation->function->position;
    bool is_long = line_is_long(text);

    if (is_long && row && row->frame->position.column) {
        add_windows(view, line);
    } else if (is_long && line == start.line && start.column) {
        add_window(view, start, row);
    } else {
        sheet_start_row(&view->sheet, row);
        table_add_cell(view->sheet.table, "%d", line);
        add_text(view, "", text);
    }
}

/* Adds those of the lines from `first` to `last` that are the function's. */
static void add_cold_lines(struct source_view *view, int32_t first, int32_t last)
{
    first = MAX(first, view->annotation->first_line);
    last = MIN(last, view->annotation->last_line);
    if (first > last)
        return;

    struct fold fold = page_fold(view->sheet.page, (size_t)(last - first) + 1);

    for (int64_t line = first; line <= last && line_text(view, (int32_t)line).data; line++) {
        if ((size_t)(line - first) == fold.shown_before) {
            sheet_start_row(&view->sheet, NULL);
            table_add_cell(view->sheet.table, ELLIPSIS);
            table_add_cell(view->sheet.table, "(%zu lines without samples)", fold.hidden);
            line += (int64_t)fold.hidden;
        }
        add_line(view, (int32_t)line, NULL);
    }
}

static void add_line_elsewhere(struct source_view *view, const struct annotation_row *row)
{
    struct source_position line = {.line = row->frame->position.line};
    g_autofree char *place = source_text(row->frame->url, line);

    sheet_start_row(&view->sheet, row);
    table_add_cell(view->sheet.table, "%s", "");
    table_add_cell(view->sheet.table, "(%s)", line.line ? place : "line unknown");
}

void page_write_source(const struct page *page)
{
    const struct annotation *annotation = page->annotation;
    struct source_view view = {
        .sheet = sheet_new(page),
        .annotation = annotation,
        .excerpts = excerpts_new(),
    };
    size_t taken = view.sheet.figures_width + LINE_LABEL_WIDTH;
    int32_t done = 0;

    view.room = MAX(page->options.width, taken + NARROWEST_TEXT) - taken;
    table_add_column(view.sheet.table, "line", COLUMN_NUMBER);
    table_add_column(view.sheet.table, "source", COLUMN_LABEL);

    for (guint i = 0; i < annotation->lines->len; i++) {
        const struct annotation_row *row = g_ptr_array_index(annotation->lines, i);
        int32_t line = row->frame->position.line;

        if (annotation_has_line_of(annotation, row->frame)) {
            add_cold_lines(&view, done + 1, line - 1);
            add_line(&view, line, row);
            done = line;
        }
    }
    if (done < annotation->last_line)
        add_cold_lines(&view, done + 1, annotation->last_line);

    for (guint i = 0; i < annotation->lines->len; i++) {
        const struct annotation_row *row = g_ptr_array_index(annotation->lines, i);

        if (!annotation_has_line_of(annotation, row->frame))
            add_line_elsewhere(&view, row);
    }

    excerpts_free(view.excerpts);
    sheet_finish(&view.sheet, annotation->function->source.size
                                  ? "Source"
                                  : "Source (its text is not in the recording)");
}
