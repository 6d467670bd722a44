/* Why it is slow: deoptimisations and findings. */
#include "output/text/section.h"
#include "profile/deopts.h"
#include "profile/findings.h"

#define FINDING_INDENT 6

void section_deopts(const struct report *report)
{
    const struct profile *profile = report->profile;
    g_autoptr(GArray) rows = deopt_rows(profile);

    if (!profile->has_deopts && report->summary->functions->len) {
        fputs("\nDeoptimisations were not recorded.\n", report->out);
        return;
    }

    struct table *table = table_new();

    table_add_column(table, "count", COLUMN_NUMBER);
    table_add_column(table, "function", COLUMN_NAME);
    table_add_column(table, "tier", COLUMN_LABEL);
    table_add_column(table, "kind", COLUMN_LABEL);
    table_add_column(table, "reason", COLUMN_NAME);
    table_add_column(table, "source", COLUMN_PATH);
    table_add_column(table, "inlined into", COLUMN_NAME);

    for (guint i = 0; i < row_count(report, rows->len); i++) {
        const struct deopt_row *row = &g_array_index(rows, struct deopt_row, i);
        const struct frame *frame = profile_frame(profile, row->first->frame);
        const char *outer = frame_inlined_into(profile, frame);

        table_add_cell(table, "%" PRIu64, row->count);
        table_add_cell(table, "%s", function_name(profile_function(profile, frame->function)));
        table_add_cell(table, "%s", tier_name(frame->tier));
        table_add_cell(table, "%s", row->first->deopt_kind);
        table_add_cell(table, "%s", row->first->reason);
        add_source(table, frame->url, frame->position);
        table_add_cell(table, "%s", outer ? outer : "");
    }
    finish_section(report, "Deoptimisations", table);
}

void section_findings(const struct report *report)
{
    g_autoptr(GArray) findings = findings_of(report->profile, report->summary);

    if (findings->len)
        fputs("\nFindings\n", report->out);

    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = &g_array_index(findings, struct finding, i);
        g_autofree char *source = source_text(finding->url, finding->position);
        g_autofree char *cost = report->profile->weight_is_time
                                    ? duration_text(finding->cost.weight)
                                    : g_strdup_printf("%" PRIu64 " samples", finding->cost.samples);

        write_wrapped(report->out, FINDING_INDENT, "  %2u. %.1f%% (%s) in %s at %s", i + 1,
                      percentage(finding->cost, report->summary->all), cost,
                      function_name(finding->function), source);
        write_wrapped(report->out, FINDING_INDENT, "      %s", finding->explanation);
    }
}
