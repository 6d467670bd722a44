#include "output/table.h"

#include "base/terminal.h"
#include "base/text.h"

#define GAP 2
#define NARROWEST_CUT_COLUMN 8
#define READABLE_CUT_COLUMN 14
#define NARROWEST_TITLE 5
#define WIDEST_CUT_COLUMN 72

struct column {
    const char *title;
    enum column_style style;
    size_t width; /* 0 if all its cells are empty */
    size_t widest_cell;
};

struct table {
    GArray *columns;
    GPtrArray *cells;
};

struct table *table_new(void)
{
    struct table *table = g_new(struct table, 1);

    table->columns = g_array_new(FALSE, FALSE, sizeof(struct column));
    table->cells = g_ptr_array_new_with_free_func(g_free);
    return table;
}

static struct column *column_at(const struct table *table, size_t index)
{
    return &g_array_index(table->columns, struct column, index);
}

void table_add_column(struct table *table, const char *title, enum column_style style)
{
    struct column column = {.title = title, .style = style};

    g_array_append_val(table->columns, column);
}

void table_add_cell(struct table *table, const char *format, ...)
{
    struct column *column = column_at(table, table->cells->len % table->columns->len);
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    char *cell = text_printable(text);
    column->widest_cell = MAX(column->widest_cell, text_width(cell));
    if (*cell)
        column->width = MAX(column->widest_cell, text_width(column->title));
    g_ptr_array_add(table->cells, cell);
}

bool table_is_empty(const struct table *table)
{
    return table->cells->len == 0;
}

static bool may_be_cut(const struct column *column)
{
    return column->style == COLUMN_NAME || column->style == COLUMN_PATH;
}

static bool holds_numbers(const struct column *column)
{
    return column->style == COLUMN_NUMBER || column->style == COLUMN_DETAIL;
}

/* The least in which names can still be read. */
static size_t readable_width(const struct table *table)
{
    size_t total = 0;

    for (guint i = 0; i < table->columns->len; i++) {
        const struct column *column = column_at(table, i);

        if (column->width)
            total += GAP + MIN(column->width, may_be_cut(column) ? READABLE_CUT_COLUMN : SIZE_MAX);
    }
    return total;
}

/* Shortens the titles of the details, and leaves the details out if that is not enough. */
static void make_room_for_names(struct table *table, size_t width)
{
    for (int round = 0; round < 2 && readable_width(table) > width; round++) {
        for (guint i = 0; i < table->columns->len; i++) {
            struct column *column = column_at(table, i);
            size_t shortened = MIN(column->width, MAX(column->widest_cell, NARROWEST_TITLE));

            if (column->style == COLUMN_DETAIL)
                column->width = round == 0 ? shortened : 0;
        }
    }
}

/* Takes from the widest column that may be cut, until the table fits. */
static void fit_width(struct table *table, size_t width)
{
    for (;;) {
        struct column *widest = NULL;
        size_t total = 0;

        for (guint i = 0; i < table->columns->len; i++) {
            struct column *column = column_at(table, i);

            if (may_be_cut(column))
                column->width = MIN(column->width, WIDEST_CUT_COLUMN);
            total += column->width ? GAP + column->width : 0;
            if (may_be_cut(column) && (!widest || column->width > widest->width))
                widest = column;
        }

        if (total <= width || !widest || widest->width <= NARROWEST_CUT_COLUMN)
            return;
        widest->width--;
    }
}

static char *cut_to_width(const char *text, const struct column *column)
{
    if (text_width(text) <= column->width)
        return g_strdup(text);

    /* No more characters than columns can fit, which spares measuring a long text many times. */
    glong length = g_utf8_strlen(text, -1);
    for (glong kept = MIN(length, (glong)column->width - 1);; kept--) {
        bool keeps_end = column->style == COLUMN_PATH;
        g_autofree char *part =
            g_utf8_substring(text, keeps_end ? length - kept : 0, keeps_end ? length : kept);

        if (text_width(part) < column->width)
            return keeps_end ? g_strconcat(ELLIPSIS, part, NULL)
                             : g_strconcat(part, ELLIPSIS, NULL);
    }
}

static void append_cell(GString *line, const char *text, const struct column *column)
{
    if (!column->width)
        return;

    g_autofree char *cut = cut_to_width(text, column);
    int padding = (int)(column->width - text_width(cut));

    if (holds_numbers(column))
        g_string_append_printf(line, "%*s%s", GAP + padding, "", cut);
    else
        g_string_append_printf(line, "%*s%s%*s", GAP, "", cut, padding, "");
}

static void flush_line(GString *line, size_t edge, FILE *out)
{
    g_autofree char *cut =
        cut_to_width(g_strchomp(line->str), &(struct column){.style = COLUMN_NAME, .width = edge});

    if (*cut)
        fprintf(out, "%s\n", cut);
    g_string_truncate(line, 0);
}

void table_finish(struct table *table, size_t width, FILE *out)
{
    table_finish_for(table, width, out, out);
}

void table_finish_for(struct table *table, size_t width, FILE *destination, FILE *out)
{
    g_autoptr(GString) line = g_string_new(NULL);
    size_t column_count = table->columns->len;
    size_t edge = terminal_width(destination);

    make_room_for_names(table, edge);
    fit_width(table, width);
    for (size_t i = 0; i < column_count; i++)
        append_cell(line, column_at(table, i)->title, column_at(table, i));
    flush_line(line, edge, out);

    for (size_t first = 0; first < table->cells->len; first += column_count) {
        for (size_t i = 0; i < column_count; i++)
            append_cell(line, g_ptr_array_index(table->cells, first + i), column_at(table, i));
        flush_line(line, edge, out);
    }

    g_ptr_array_unref(table->cells);
    g_array_unref(table->columns);
    g_free(table);
}
