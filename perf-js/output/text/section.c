#include "output/text/section.h"

guint row_count(const struct report *report, guint available)
{
    return (guint)MIN(available, report->options->top);
}

void add_amount_columns(struct table *table, const char *count_title, const char *share_title)
{
    table_add_column(table, count_title, COLUMN_NUMBER);
    table_add_column(table, share_title, COLUMN_NUMBER);
}

void add_amount(struct table *table, const struct report *report, struct amount amount)
{
    table_add_cell(table, "%" PRIu64, amount.samples);
    add_share(table, report, amount);
}

void add_share(struct table *table, const struct report *report, struct amount amount)
{
    table_add_cell(table, "%.1f%%", percentage(amount, report->summary->all));
}

void add_source(struct table *table, const char *url, struct source_position position)
{
    g_autofree char *source = source_text(url, position);

    table_add_cell(table, "%s", source);
}

void add_duration(struct table *table, uint64_t ns, bool is_known)
{
    g_autofree char *text = duration_text(ns);

    table_add_cell(table, "%s", is_known ? text : "");
}

void finish_section(const struct report *report, const char *title, struct table *table)
{
    if (!table_is_empty(table)) {
        fputc('\n', report->out);
        write_wrapped(report->out, 0, "%s", title);
    }
    table_finish(table, report->options->width, report->out);
}
