/* A function's listing. A sampled range has a row of its own, and a bar beside what it covers. */
#include "output/annotate/sheet.h"
#include "profile/listing.h"

#include <inttypes.h>

#define HELPERS_SHOWN 2
#define LONGEST_UNFOLDED_LISTING 60

struct listing_view {
    struct sheet sheet;
    int32_t range_end; /* of the ranges so far */
};

static void add_helpers(struct table *table, const GArray *helpers)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; helpers && i < MIN(helpers->len, HELPERS_SHOWN); i++) {
        const struct helper_row *helper = &g_array_index(helpers, struct helper_row, i);
        const char *name = function_name(helper->function);

        g_string_append_printf(text, "%s%" PRIu64 " %s", i ? ", " : "", helper->amount.samples,
                               name);
    }

    if (helpers && helpers->len > HELPERS_SHOWN)
        g_string_append_printf(text, ", and %u more", helpers->len - HELPERS_SHOWN);
    table_add_cell(table, "%s", text->str);
}

static void add_row(struct listing_view *view, const struct listing_row *row)
{
    struct table *table = view->sheet.table;
    const struct frame *frame = row->frame;
    const char *opcode = frame->opcode ? frame->opcode : REMARK_UNKNOWN;

    sheet_start_row(&view->sheet, row->sums);
    if (annotation_has_line_of(view->sheet.page->annotation, frame))
        table_add_cell(table, "%d:%d", frame->position.line, frame->position.column);
    else
        table_add_cell(table, "%s", "");

    if (frame->offset == NO_BYTECODE) {
        table_add_cell(table, "%s", "");
        table_add_cell(table, "%s", opcode);
    } else if (frame->offset != frame->end_offset) {
        view->range_end = MAX(view->range_end, frame->end_offset);
        table_add_cell(table, "%d..%d", frame->offset, frame->end_offset);
        table_add_cell(table, "┌ (in this range)");
    } else {
        const char *bar = frame->offset < view->range_end    ? "│"
                          : frame->offset == view->range_end ? "└"
                                                             : " ";

        table_add_cell(table, "%d", frame->offset);
        table_add_cell(table, "%s %s", bar, opcode);
    }
    add_helpers(table, row->sums ? row->sums->helpers : NULL);
}

static void add_fold(struct listing_view *view, size_t hidden)
{
    sheet_start_row(&view->sheet, NULL);
    table_add_cell(view->sheet.table, "%s", "");
    table_add_cell(view->sheet.table, ELLIPSIS);
    table_add_cell(view->sheet.table, "  (%zu more)", hidden);
    table_add_cell(view->sheet.table, "%s", "");
}

static size_t count_cold_rows(const GArray *rows, size_t first)
{
    size_t end = first;

    while (end < rows->len && !g_array_index(rows, struct listing_row, end).sums)
        end++;
    return end - first;
}

void page_write_bytecode(const struct page *page)
{
    g_autoptr(GArray) rows = listing_rows(page->profile, page->annotation);
    struct listing_view view = {sheet_new(page), NO_BYTECODE};

    table_add_column(view.sheet.table, "position", COLUMN_NUMBER);
    table_add_column(view.sheet.table, "offset", COLUMN_NUMBER);
    table_add_column(view.sheet.table, "bytecode", COLUMN_LABEL);
    table_add_column(view.sheet.table, "helpers", COLUMN_NAME);

    for (size_t first = 0, count = 0; first < rows->len; first += count) {
        count = MAX(count_cold_rows(rows, first), 1);

        struct fold fold =
            rows->len > LONGEST_UNFOLDED_LISTING ? page_fold(page, count) : (struct fold){count, 0};

        for (size_t i = 0; i < count; i++) {
            if (i == fold.shown_before) {
                add_fold(&view, fold.hidden);
                i += fold.hidden;
            }
            add_row(&view, &g_array_index(rows, struct listing_row, first + i));
        }
    }

    sheet_finish(&view.sheet, page->annotation->function->listing
                                  ? "Bytecode"
                                  : "Bytecode (its listing is not in the recording)");
}
