/* The order of an annotation's parts, and the small ones: heading, helpers, callers and history. */
#include "output/annotate/sheet.h"

#include <inttypes.h>

#define ROWS_SHOWN 10
#define MILESTONES_SHOWN 24
#define CANDIDATES_SHOWN 20

static guint shown_count(const struct page *page, guint available, guint limit)
{
    return page->options.shows_all ? available : MIN(available, limit);
}

static void finish_table(const struct page *page, const char *title, struct table *table,
                         guint left_out)
{
    if (!table_is_empty(table))
        page_write_title(page, title);
    table_finish(table, page->options.width, page->out);
    if (left_out)
        fprintf(page->out, "  and %u more; --all shows them\n", left_out);
}

static void write_amount(const struct page *page, const char *label, struct amount amount)
{
    g_autofree char *time = duration_text(amount.weight);
    bool is_time = page->profile->weight_is_time;

    write_wrapped(page->out, HEADING_INDENT,
                  "%-10s%" PRIu64 " samples, %s%s%.1f%% of the recording", label, amount.samples,
                  is_time ? time : "", is_time ? ", " : "", percentage(amount, page->summary->all));
}

static void write_heading(const struct page *page)
{
    const struct function *function = page->annotation->function;
    g_autofree char *source = source_text(function->url, function->position);

    write_wrapped(page->out, HEADING_INDENT, "Function  %s at %s", function_name(function), source);
    write_amount(page, "Self", page->annotation->whole.self);
    write_amount(page, "Total", page->annotation->whole.total);
}

static struct table *new_amount_table(const char *place_title)
{
    struct table *table = table_new();

    table_add_column(table, "samples", COLUMN_NUMBER);
    table_add_column(table, "share", COLUMN_NUMBER);
    table_add_column(table, "function", COLUMN_NAME);
    table_add_column(table, place_title, COLUMN_PATH);
    return table;
}

static void add_amount_row(struct table *table, struct amount amount, struct amount whole,
                           const struct function *function, const char *source)
{
    table_add_cell(table, "%" PRIu64, amount.samples);
    table_add_cell(table, "%.1f%%", percentage(amount, whole));
    table_add_cell(table, "%s", function_name(function));
    table_add_cell(table, "%s", source);
}

static void write_helpers(const struct page *page)
{
    const struct annotation_row *whole = &page->annotation->whole;

    if (!whole->helpers)
        return;

    struct table *table = new_amount_table("module");
    guint count = shown_count(page, whole->helpers->len, ROWS_SHOWN);

    for (guint i = 0; i < count; i++) {
        const struct helper_row *row = &g_array_index(whole->helpers, struct helper_row, i);

        add_amount_row(table, row->amount, whole->self, row->function, row->function->url);
    }
    finish_table(page, "Helpers", table, whole->helpers->len - count);
}

static void write_callers(const struct page *page)
{
    const GPtrArray *rows = page->annotation->callers;
    struct table *table = new_amount_table("source");
    guint count = shown_count(page, rows->len, ROWS_SHOWN);

    for (guint i = 0; i < count; i++) {
        const struct annotation_row *row = g_ptr_array_index(rows, i);
        g_autofree char *source = source_text(row->frame->url, row->frame->position);

        add_amount_row(table, row->total, page->annotation->whole.total,
                       profile_function(page->profile, row->frame->function), source);
    }
    finish_table(page, "Callers", table, rows->len - count);
}

static void add_milestone(const struct page *page, struct table *table,
                          const struct milestone *milestone)
{
    const struct function *owner = profile_function(page->profile, milestone->function);
    uint64_t start = page->summary->first_time;
    g_autofree char *time = duration_text(milestone->time - start);

    table_add_cell(table, "%s", milestone->time >= start ? time : "earlier");
    table_add_cell(table, "%s", tier_name(milestone->tier));

    if (milestone->frame == NO_FRAME) {
        table_add_cell(table, "compiled, %" PRIu64 " bytes", milestone->size);
        table_add_cell(table, "%s", "");
    } else {
        const struct frame *frame = profile_frame(page->profile, milestone->frame);
        g_autofree char *source = source_text(frame->url, frame->position);

        table_add_cell(table, "deoptimised (%s): %s", milestone->deopt_kind, milestone->reason);
        table_add_cell(table, "%s", source);
    }
    table_add_cell(table, "%s", owner == page->annotation->function ? "" : function_name(owner));
}

static void write_history(const struct page *page)
{
    const GPtrArray *history = page->annotation->history;
    struct table *table = table_new();
    guint count = shown_count(page, history->len, MILESTONES_SHOWN);

    table_add_column(table, "time", COLUMN_NUMBER);
    table_add_column(table, "tier", COLUMN_LABEL);
    table_add_column(table, "event", COLUMN_NAME);
    table_add_column(table, "source", COLUMN_PATH);
    table_add_column(table, "inlined into", COLUMN_NAME);

    for (guint i = 0; i < count; i++)
        add_milestone(page, table, g_ptr_array_index(history, i));
    finish_table(page, "History", table, history->len - count);

    if (!page->profile->has_deopts)
        fputs("\nDeoptimisations were not recorded.\n", page->out);
}

void write_annotation(const struct profile *profile, const struct summary *summary,
                      const struct annotation *annotation, struct annotate_options options,
                      FILE *out)
{
    struct page page = {profile, summary, annotation, options, out};

    write_heading(&page);
    page_write_source(&page);
    page_write_bytecode(&page);
    write_helpers(&page);
    write_callers(&page);
    write_history(&page);
}

void write_candidates(const GPtrArray *rows, FILE *out)
{
    /* Not a table, which would cut what is there to be copied. */
    for (guint i = 0; i < MIN(rows->len, CANDIDATES_SHOWN); i++) {
        const struct function_row *row = g_ptr_array_index(rows, i);
        g_autofree char *source = source_text(row->function->url, row->function->position);

        write_line(out, "%8" PRIu64 " samples  %s@%s", row->self.samples,
                   function_name(row->function), source);
    }

    if (rows->len > CANDIDATES_SHOWN)
        fprintf(out, "  and %u more\n", rows->len - CANDIDATES_SHOWN);
}
