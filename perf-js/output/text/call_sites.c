/* The lines of the program that spent time in the runtime, or blocked. */
#include "profile/call_sites.h"
#include "output/text/section.h"

#define LEAST_SHOWN_PERCENTAGE 0.5

static void add_call_site_columns(struct table *table)
{
    table_add_column(table, "function", COLUMN_NAME);
    table_add_column(table, "source", COLUMN_PATH);
    table_add_column(table, "calls", COLUMN_NAME);
}

static void add_call_site(struct table *table, const struct call_site_row *row)
{
    table_add_cell(table, "%s", function_name(row->function));
    add_source(table, row->url, row->position);

    if (row->callee)
        table_add_cell(table, "%s (%s)", function_name(row->callee), row->callee->url);
    else
        table_add_cell(table, "%s", "");
}

void section_runtime_calls(const struct report *report)
{
    g_autoptr(GArray) rows = call_sites_of_runtime_samples(report->profile, ORDER_BY_WEIGHT);
    struct table *table = table_new();

    add_amount_columns(table, "samples", "share");
    add_call_site_columns(table);

    for (guint i = 0; i < row_count(report, rows->len); i++) {
        const struct call_site_row *row = &g_array_index(rows, struct call_site_row, i);
        if (percentage(row->amount, report->summary->all) < LEAST_SHOWN_PERCENTAGE)
            break;

        add_amount(table, report, row->amount);
        add_call_site(table, row);
    }
    finish_section(report, "Costliest calls into the runtime's modules", table);
}

void section_off_cpu(const struct report *report)
{
    g_autoptr(GArray) rows = call_sites_of_blocks(report->profile);
    struct table *table = table_new();

    table_add_column(table, "time", COLUMN_NUMBER);
    table_add_column(table, "count", COLUMN_NUMBER);
    table_add_column(table, "reason", COLUMN_LABEL);
    add_call_site_columns(table);

    for (guint i = 0; i < row_count(report, rows->len); i++) {
        const struct call_site_row *row = &g_array_index(rows, struct call_site_row, i);

        add_duration(table, row->amount.weight, true);
        table_add_cell(table, "%" PRIu64, row->amount.samples);
        table_add_cell(table, "%s", row->reason);
        add_call_site(table, row);
    }
    finish_section(report, "Blocked in JavaScript (off the CPU)", table);
}
