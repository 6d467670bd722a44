#include "output/diff.h"
#include "output/text_parts.h"

#include <inttypes.h>
#include <math.h>

#define NOTABLE_DRIFT 0.05
#define SIDE_INDENT 8

struct diff_report {
    const struct comparison *comparison;
    const struct output_options *options;
    FILE *out;
};

static char *weight_text(const struct diff_report *report, uint64_t weight)
{
    return report->comparison->profiles[BEFORE]->weight_is_time
               ? duration_text(weight)
               : g_strdup_printf("%" PRIu64, weight);
}

static void add_change(struct table *table, const struct diff_report *report,
                       const struct amount *amounts)
{
    double change = weight_change(amounts);
    g_autofree char *size = weight_text(report, (uint64_t)fabs(change));

    if (amounts[BEFORE].samples || amounts[AFTER].samples)
        table_add_cell(table, "%c%s", change < 0 ? '-' : '+', size);
    else
        table_add_cell(table, "%s", "");
}

static struct table *new_difference_table(void)
{
    struct table *table = table_new();

    table_add_column(table, "before", COLUMN_NUMBER);
    table_add_column(table, "after", COLUMN_NUMBER);
    table_add_column(table, "change", COLUMN_NUMBER);
    table_add_column(table, "", COLUMN_NUMBER);
    table_add_column(table, "", COLUMN_LABEL);
    return table;
}

/* A `remark` takes the place of the percentage. */
static void add_difference(struct table *table, const struct diff_report *report,
                           const struct difference *difference, const char *remark)
{
    const struct amount *amounts = difference->amounts;

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        g_autofree char *weight = weight_text(report, amounts[side].weight);

        table_add_cell(table, "%s", amounts[side].samples ? weight : "-");
    }

    add_change(table, report, amounts);
    if (remark || !amounts[BEFORE].weight)
        table_add_cell(table, "%s", remark ? remark : "");
    else
        table_add_cell(table, "%+.1f%%",
                       100 * weight_change(amounts) / (double)amounts[BEFORE].weight);
    table_add_cell(table, "%s", difference->trend ? trend_name(difference->trend) : "");
}

static void write_side(const struct diff_report *report, enum side side, const char *path)
{
    const struct profile *profile = report->comparison->profiles[side];

    write_wrapped(report->out, SIDE_INDENT, "%-*s%s: %" PRIu64 " samples of %s%s%s", SIDE_INDENT,
                  side == BEFORE ? "Before" : "After", path,
                  report->comparison->total.amounts[side].samples, profile->event,
                  profile->command ? ", " : "", profile->command ? profile->command : "");
}

static void write_tiers(const struct diff_report *report)
{
    const struct comparison *comparison = report->comparison;
    struct table *table = new_difference_table();

    table_add_column(table, "tier", COLUMN_LABEL);
    for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
        const struct difference *difference = &comparison->tiers[tier];

        if (difference->amounts[BEFORE].samples || difference->amounts[AFTER].samples) {
            add_difference(table, report, difference, NULL);
            table_add_cell(table, "%s", tier_name(tier));
        }
    }

    add_difference(table, report, &comparison->total, NULL);
    table_add_cell(table, "Total");
    fputs("\nTiers\n", report->out);
    table_finish(table, report->options->width, report->out);
}

static void add_function(struct table *table, const struct diff_report *report,
                         const struct function_difference *row)
{
    const struct function_row *before = &row->pair.rows[BEFORE];
    const struct function_row *after = &row->pair.rows[AFTER];
    const struct function *function = after->function ? after->function : before->function;
    g_autofree char *source = source_text(function->url, function->position);

    add_difference(table, report, &row->self,
                   !before->function  ? "new"
                   : !after->function ? "removed"
                                      : NULL);
    for (enum tier tier = 0; tier_runs_functions(tier); tier++)
        add_change(table, report, (struct amount[]){before->tiers[tier], after->tiers[tier]});
    table_add_cell(table, "%s", function_name(function));
    table_add_cell(table, "%s", source);
}

/* Gives how many are marked. Those are shown even past the limit. */
static guint write_functions(const struct diff_report *report)
{
    const GArray *rows = report->comparison->functions;
    struct table *table = new_difference_table();
    guint marked = 0;

    for (enum tier tier = 0; tier_runs_functions(tier); tier++)
        table_add_column(table, tier_name(tier), COLUMN_DETAIL);
    table_add_column(table, "function", COLUMN_NAME);
    table_add_column(table, "source", COLUMN_PATH);

    for (guint i = 0; i < rows->len; i++) {
        const struct function_difference *row = &g_array_index(rows, struct function_difference, i);

        marked += row->self.trend != TREND_NONE;
        if (row->self.trend || i < report->options->top)
            add_function(table, report, row);
    }

    if (rows->len)
        fputs("\nFunctions\n", report->out);
    table_finish(table, report->options->width, report->out);
    return marked;
}

void write_diff_text(const struct comparison *comparison, const char *const *paths,
                     const struct output_options *options, FILE *out)
{
    struct diff_report report = {comparison, options, out};

    write_side(&report, BEFORE, paths[BEFORE]);
    write_side(&report, AFTER, paths[AFTER]);
    write_tiers(&report);

    guint marked = write_functions(&report);

    if (marked)
        fprintf(out, "\n%u function%s changed by more than noise.\n", marked,
                marked == 1 ? "" : "s");
    else
        fputs("\nNo function changed by more than noise.\n", out);

    if (fabs(comparison->drift - 1) >= NOTABLE_DRIFT)
        write_wrapped(
            out, 0,
            "Most hot functions changed alike, by %+.0f%% or more. That much is not marked: it "
            "may be the machine's speed, the amount of work, or code that they all use.",
            100 * (comparison->drift - 1));
    if (comparison->kernel_is_one_sided)
        write_wrapped(
            out, 0,
            "Only one recording has samples in the kernel, so native tiers are not marked.");
}
