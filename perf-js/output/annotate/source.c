/* A function's lines, each with its samples. */
#include "base/text.h"
#include "output/annotate/sheet.h"

#define LONGEST_WHOLE_LINE 240 /* in bytes; a longer one is shown in windows */
#define WINDOW_LEAD 20         /* characters before the position */
#define NARROWEST_TEXT 40
#define LINE_LABEL_WIDTH 10
#define LAST_SINGLE_UNIT 0xffff
#define POSITION_MARK "▸"
#define TAB "    "

struct source_view {
    struct sheet sheet;
    const struct annotation *annotation;
    size_t room;         /* columns for the text */
    struct bytes unread; /* the source from `next_line` on */
    int32_t next_line;
    guint next_position;
};

/* Lines must be asked for in order. Gives valid UTF-8; use g_free. */
static char *line_text(struct source_view *view, int32_t number)
{
    struct bytes line = {0};

    for (; view->next_line <= number && view->unread.size; view->next_line++) {
        struct bytes taken = text_take_script_line(&view->unread);

        if (view->next_line == number)
            line = taken;
    }
    return line.size ? g_utf8_make_valid((const char *)line.data, (gssize)line.size) : g_strdup("");
}

/* Adds as much of `text` as there is room for after `lead`. */
static void add_text(struct source_view *view, const char *lead, const char *text)
{
    g_autoptr(GString) raw = g_string_new(lead);
    const char *end = text;

    for (size_t i = 0; *end && i <= view->room; i++)
        end = g_utf8_next_char(end);
    g_string_append_len(raw, text, end - text);
    g_string_replace(raw, "\t", TAB, 0);

    g_autofree char *shown = text_printable(raw->str);
    bool is_cut = *end || text_width(shown) > view->room;

    while (is_cut && text_width(shown) >= view->room)
        *g_utf8_prev_char(shown + strlen(shown)) = '\0';
    table_add_cell(view->sheet.table, "%s%s", shown, is_cut ? ELLIPSIS : "");
}

/* A place in a line, whose columns count UTF-16 units. */
struct cursor {
    const char *line;
    const char *at;
    int32_t column;
};

static void add_window(struct source_view *view, struct cursor *cursor,
                       struct source_position position, const struct annotation_row *row)
{
    for (; *cursor->at && cursor->column < position.column;
         cursor->at = g_utf8_next_char(cursor->at))
        cursor->column += g_utf8_get_char(cursor->at) > LAST_SINGLE_UNIT ? 2 : 1;

    const char *start = cursor->at;
    for (int i = 0; i < WINDOW_LEAD && start > cursor->line; i++)
        start = g_utf8_prev_char(start);

    g_autofree char *lead =
        g_strdup_printf("%s%.*s" POSITION_MARK, start > cursor->line ? ELLIPSIS : "",
                        (int)(cursor->at - start), start);

    sheet_start_row(&view->sheet, row);
    table_add_cell(view->sheet.table, "%d:%d", position.line, position.column);
    add_text(view, lead, cursor->at);
}

/* One window for each sampled position of a line of the function's own file. */
static void add_windows(struct source_view *view, int32_t line, const char *text)
{
    const GPtrArray *rows = view->annotation->positions;
    struct cursor cursor = {text, text, 1};

    for (; view->next_position < rows->len; view->next_position++) {
        const struct annotation_row *row = g_ptr_array_index(rows, view->next_position);

        if (row->frame->url != view->annotation->function->url || row->frame->position.line > line)
            return;
        if (row->frame->position.line == line)
            add_window(view, &cursor, row->frame->position, row);
    }
}

static void add_line(struct source_view *view, int32_t line, const struct annotation_row *row)
{
    g_autofree char *text = line_text(view, line);
    struct source_position start = view->annotation->function->position;
    bool is_long = strlen(text) > LONGEST_WHOLE_LINE;

    if (is_long && row && row->frame->position.column) {
        add_windows(view, line, text);
    } else if (is_long && line == start.line && start.column) {
        add_window(view, &(struct cursor){text, text, 1}, start, row);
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

    for (int64_t line = first; line <= last && view->unread.size; line++) {
        if ((size_t)(line - first) == fold.shown_before) {
            sheet_start_row(&view->sheet, NULL);
            table_add_cell(view->sheet.table, ELLIPSIS);
            table_add_cell(view->sheet.table, "(%zu lines without samples)", fold.hidden);
            line += (int64_t)fold.hidden;
        }
        add_line(view, (int32_t)line, NULL);
    }
}

static bool is_own_line(const struct annotation *annotation, const struct annotation_row *row)
{
    return row->frame->url == annotation->function->url && row->frame->position.line > 0;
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
        .unread = annotation->function->source,
        .next_line = 1,
    };
    size_t taken = view.sheet.figures_width + LINE_LABEL_WIDTH;
    int32_t done = 0;

    view.room = MAX(page->options.width, taken + NARROWEST_TEXT) - taken;
    text_take_prefix(&view.unread, BYTE_ORDER_MARK);
    table_add_column(view.sheet.table, "line", COLUMN_NUMBER);
    table_add_column(view.sheet.table, "source", COLUMN_LABEL);

    for (guint i = 0; i < annotation->lines->len; i++) {
        const struct annotation_row *row = g_ptr_array_index(annotation->lines, i);
        int32_t line = row->frame->position.line;

        if (is_own_line(annotation, row)) {
            add_cold_lines(&view, done + 1, line - 1);
            add_line(&view, line, row);
            done = line;
        }
    }
    if (done < annotation->last_line)
        add_cold_lines(&view, done + 1, annotation->last_line);

    for (guint i = 0; i < annotation->lines->len; i++) {
        if (!is_own_line(annotation, g_ptr_array_index(annotation->lines, i)))
            add_line_elsewhere(&view, g_ptr_array_index(annotation->lines, i));
    }

    sheet_finish(&view.sheet, annotation->function->source.size
                                  ? "Source"
                                  : "Source (its text is not in the recording)");
}
