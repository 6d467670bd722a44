#include "output/annotate/sheet.h"

#include <inttypes.h>
#include <stdlib.h>

#define HOT_PERCENT 10
#define WARM_PERCENT 1
#define CONTEXT_ROWS 3
#define SHORTEST_FOLD 6
#define FIGURE_WIDTH 8
#define COLUMN_GAP 2

#define COLOUR_HOT "\033[1;31m"
#define COLOUR_WARM "\033[33m"
#define COLOUR_TITLE "\033[1m"
#define COLOUR_END "\033[0m"

static void add_figure_column(struct sheet *sheet, const char *title, enum column_style style)
{
    table_add_column(sheet->table, title, style);
    sheet->figures_width += MAX(FIGURE_WIDTH, strlen(title) + COLUMN_GAP);
}

static bool ran_in(const struct page *page, enum tier tier)
{
    return page->annotation->whole.tiers[tier].samples > 0;
}

struct sheet sheet_new(const struct page *page)
{
    struct sheet sheet = {.page = page, .table = table_new(), .colours = g_ptr_array_new()};

    add_figure_column(&sheet, "self", COLUMN_NUMBER);
    add_figure_column(&sheet, "share", COLUMN_NUMBER);
    add_figure_column(&sheet, "total", COLUMN_NUMBER);
    for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
        if (ran_in(page, tier))
            add_figure_column(&sheet, tier_name(tier), COLUMN_DETAIL);
    }

    g_ptr_array_add(sheet.colours, NULL); /* for the headings */
    return sheet;
}

void sheet_start_row(struct sheet *sheet, const struct annotation_row *row)
{
    static const struct annotation_row blank;

    if (!row)
        row = &blank;

    double share = percentage(row->self, sheet->page->annotation->whole.self);

    /* A precision of 0 prints nothing for 0. */
    table_add_cell(sheet->table, "%.0" PRIu64, row->self.samples);
    if (row->self.samples)
        table_add_cell(sheet->table, "%.1f%%", share);
    else
        table_add_cell(sheet->table, "%s", "");
    table_add_cell(sheet->table, "%.0" PRIu64, row->total.samples);

    for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
        if (ran_in(sheet->page, tier))
            table_add_cell(sheet->table, "%.0" PRIu64, row->tiers[tier].samples);
    }

    g_ptr_array_add(sheet->colours, share >= HOT_PERCENT    ? COLOUR_HOT
                                    : share >= WARM_PERCENT ? COLOUR_WARM
                                                            : NULL);
}

static void write_coloured(const struct page *page, const char *colour, const char *line)
{
    if (colour && page->options.has_colour)
        fprintf(page->out, "%s%s" COLOUR_END "\n", colour, line);
    else
        fprintf(page->out, "%s\n", line);
}

void page_write_title(const struct page *page, const char *title)
{
    fputc('\n', page->out);
    write_coloured(page, COLOUR_TITLE, title);
}

void sheet_finish(struct sheet *sheet, const char *title)
{
    char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);

    if (!memory)
        g_error("out of memory");

    /* Colours go on after the layout, since a table lets no control character through. */
    table_finish_for(sheet->table, sheet->page->options.width, sheet->page->out, memory);
    fclose(memory);
    page_write_title(sheet->page, title);

    char *rest = text;
    for (guint i = 0; i < sheet->colours->len && rest && *rest; i++)
        write_coloured(sheet->page, g_ptr_array_index(sheet->colours, i), strsep(&rest, "\n"));

    free(text);
    g_ptr_array_unref(sheet->colours);
}

struct fold page_fold(const struct page *page, size_t count)
{
    if (page->options.shows_all || count < 2 * CONTEXT_ROWS + SHORTEST_FOLD)
        return (struct fold){count, 0};
    return (struct fold){CONTEXT_ROWS, count - 2 * CONTEXT_ROWS};
}
