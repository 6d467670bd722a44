/* The hottest functions, bytecodes and native code. */
#include "output/text/section.h"

void section_functions(const struct report *report)
{
    const GArray *rows = report->summary->functions;
    struct table *table = table_new();

    add_amount_columns(table, "self", "share");
    table_add_column(table, "total", COLUMN_NUMBER);
    table_add_column(table, "self time", COLUMN_NUMBER);
    table_add_column(table, "total time", COLUMN_NUMBER);
    for (enum tier tier = 0; tier_runs_functions(tier); tier++)
        table_add_column(table, tier_name(tier), COLUMN_DETAIL);
    table_add_column(table, "function", COLUMN_NAME);
    table_add_column(table, "source", COLUMN_PATH);

    for (guint i = 0; i < row_count(report, rows->len); i++) {
        const struct function_row *row = &g_array_index(rows, struct function_row, i);

        add_amount(table, report, row->self);
        add_share(table, report, row->total);
        add_duration(table, row->self.weight, report->profile->is_imported);
        add_duration(table, row->total.weight, report->profile->is_imported);

        /* A precision of 0 prints nothing for 0. */
        for (enum tier tier = 0; tier_runs_functions(tier); tier++)
            table_add_cell(table, "%.0" PRIu64, row->tiers[tier].samples);
        table_add_cell(table, "%s", function_name(row->function));
        add_source(table, row->function->url, row->function->position);
    }
    finish_section(report, "Hottest functions", table);
}

static void add_bytecode(struct table *table, const struct frame *frame)
{
    g_autofree char *text = bytecode_text(frame);

    table_add_cell(table, "%s", text);
}

void section_bytecodes(const struct report *report)
{
    const GArray *rows = report->summary->bytecodes;
    struct table *table = table_new();

    add_amount_columns(table, "samples", "share");
    table_add_column(table, "function", COLUMN_NAME);
    table_add_column(table, "tier", COLUMN_LABEL);
    table_add_column(table, "bytecode", COLUMN_NAME);
    table_add_column(table, "source", COLUMN_PATH);
    table_add_column(table, "inlined into", COLUMN_NAME);

    for (guint i = 0; i < row_count(report, rows->len); i++) {
        const struct bytecode_row *row = &g_array_index(rows, struct bytecode_row, i);
        const char *outer = frame_inlined_into(report->profile, row->frame);

        add_amount(table, report, row->self);
        table_add_cell(table, "%s", function_name(row->function));
        table_add_cell(table, "%s", tier_name(row->frame->tier));
        add_bytecode(table, row->frame);
        add_source(table, row->frame->url, row->frame->position);
        table_add_cell(table, "%s", outer ? outer : "");
    }
    finish_section(report, report->profile->is_imported ? "Hottest lines" : "Hottest bytecodes",
                   table);
}

void section_native(const struct report *report)
{
    const GArray *rows = report->summary->native;
    struct table *table = table_new();

    add_amount_columns(table, "self", "share");
    table_add_column(table, "tier", COLUMN_LABEL);
    table_add_column(table, "function", COLUMN_NAME);
    table_add_column(table, "module", COLUMN_PATH);

    for (guint i = 0; i < row_count(report, rows->len); i++) {
        const struct function_row *row = &g_array_index(rows, struct function_row, i);
        if (!row->self.samples)
            break;

        add_amount(table, report, row->self);
        table_add_cell(table, "%s", tier_name(function_row_tier(row)));
        table_add_cell(table, "%s", row->function->name);
        table_add_cell(table, "%s", row->function->url);
    }
    finish_section(report, "Hottest builtins and native code", table);
}
