/* The report for people. */
#include "output/format.h"
#include "output/text_parts.h"

#include <inttypes.h>

#define BAR_WIDTH 30
#define BAR_STEPS 8
#define NOTABLE_SHARE 0.01

struct report {
    const struct profile *profile;
    const struct summary *summary;
    const struct output_options *options;
    FILE *out;
};

static double sample_share(const struct report *report, uint64_t samples)
{
    return report->summary->all.samples ? (double)samples / (double)report->summary->all.samples
                                        : 0;
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void write_heading(const struct report *report)
{
    const struct profile *profile = report->profile;
    const struct summary *summary = report->summary;
    g_autoptr(GString) line = g_string_new(NULL);
    g_autofree char *cpu_time = duration_text(summary->all.weight);
    g_autofree char *wall_time = duration_text(summary->last_time - summary->first_time);

    if (profile->command)
        write_line(report->out, "Command   %s", profile->command);
    if (profile->engine)
        write_line(report->out, "Engine    %s", profile->engine);

    g_string_printf(line, "%" PRIu64 " of %s, ", summary->all.samples, profile->event);
    if (profile->weight_is_time)
        g_string_append_printf(line, "%s of CPU time", cpu_time);
    else
        g_string_append_printf(line, "%" PRIu64 " events", summary->all.weight);
    if (summary->last_time)
        g_string_append_printf(line, " in %s", wall_time);
    write_line(report->out, "Samples   %s, on %u thread%s", line->str, summary->threads->len,
               plural(summary->threads->len));
}

static const char *quality_advice(const struct report *report)
{
    const struct summary *summary = report->summary;
    bool lacks_frames =
        sample_share(report, MAX(summary->caller_lost, summary->truncated)) >= NOTABLE_SHARE;

    if (report->profile->stack_source == STACKS_NONE)
        return "The recording has no stacks. Use perf-js record, or add -g to perf record.";
    if (report->profile->stack_source == STACKS_FRAME_POINTERS &&
        (lacks_frames || summary->caller_lost))
        return "To recover callers and whole stacks, use perf-js record or --call-graph "
               "dwarf,65528.";
    return NULL;
}

static void write_quality(const struct report *report)
{
    const struct summary *summary = report->summary;
    const char *advice = quality_advice(report);

    write_line(report->out,
               "Quality   %" PRIu64 " lost, %" PRIu64 " throttled, %.1f%% unresolved, %.1f%% "
               "truncated, %.1f%% caller lost",
               report->profile->lost, report->profile->throttled,
               100 * sample_share(report, summary->unresolved),
               100 * sample_share(report, summary->truncated),
               100 * sample_share(report, summary->caller_lost));
    if (advice)
        write_line(report->out, "          %s", advice);
}

static void add_share(struct table *table, const struct report *report, struct amount amount)
{
    table_add_cell(table, "%.1f%%", percentage(amount, report->summary->all));
}

static void add_amount_columns(struct table *table, const char *count_title,
                               const char *share_title)
{
    table_add_column(table, count_title, COLUMN_NUMBER);
    table_add_column(table, share_title, COLUMN_NUMBER);
}

static void add_amount(struct table *table, const struct report *report, struct amount amount)
{
    table_add_cell(table, "%" PRIu64, amount.samples);
    add_share(table, report, amount);
}

static void add_source(struct table *table, const char *url, struct source_position position)
{
    g_autofree char *source = source_text(url, position);

    table_add_cell(table, "%s", source);
}

static void add_bar(struct table *table, double percent)
{
    static const char *const partial[BAR_STEPS] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    g_autoptr(GString) bar = g_string_new(NULL);
    int steps = (int)(MIN(percent, 100) / 100 * BAR_WIDTH * BAR_STEPS);

    for (int i = 0; i < steps / BAR_STEPS; i++)
        g_string_append(bar, "█");
    table_add_cell(table, "%s%s", bar->str, partial[steps % BAR_STEPS]);
}

static void finish_section(const struct report *report, const char *title, struct table *table)
{
    fprintf(report->out, "\n%s\n", title);
    table_finish(table, report->options->width, report->out);
}

static void write_tiers(const struct report *report)
{
    const struct summary *summary = report->summary;
    struct table *table = table_new();

    table_add_column(table, "", COLUMN_LABEL);
    add_amount_columns(table, "", "");
    table_add_column(table, "", COLUMN_LABEL);

    for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
        if (!summary->tiers[tier].samples)
            continue;

        table_add_cell(table, "%s", tier_name(tier));
        add_amount(table, report, summary->tiers[tier]);
        add_bar(table, percentage(summary->tiers[tier], summary->all));
    }
    finish_section(report, "Tiers", table);

    fputs("\nVM states\n ", report->out);
    for (enum vm_state state = 0; state < STATE_COUNT; state++)
        fprintf(report->out, "%s %s %.1f%%", state ? "," : "", vm_state_name(state),
                percentage(summary->states[state], summary->all));
    fputc('\n', report->out);
}

static guint row_count(const struct report *report, guint available)
{
    return (guint)MIN(available, report->options->top);
}

static void write_functions(const struct report *report)
{
    const GArray *rows = report->summary->functions;
    struct table *table = table_new();

    add_amount_columns(table, "self", "share");
    table_add_column(table, "total", COLUMN_NUMBER);
    for (enum tier tier = 0; tier_runs_functions(tier); tier++)
        table_add_column(table, tier_name(tier), COLUMN_NUMBER);
    table_add_column(table, "function", COLUMN_NAME);
    table_add_column(table, "source", COLUMN_PATH);

    for (guint i = 0; i < row_count(report, rows->len); i++) {
        const struct function_row *row = &g_array_index(rows, struct function_row, i);

        add_amount(table, report, row->self);
        add_share(table, report, row->total);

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
    const char *opcode = frame->opcode ? frame->opcode : "";

    if (frame->offset == NO_BYTECODE)
        table_add_cell(table, "%s", opcode);
    else if (frame->offset == frame->end_offset)
        table_add_cell(table, "bc#%d %s", frame->offset, opcode);
    else
        table_add_cell(table, "bc#%d..%d %s", frame->offset, frame->end_offset, opcode);
}

static void write_bytecodes(const struct report *report)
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
        uint32_t outer = row->frame->inlined_into;

        add_amount(table, report, row->self);
        table_add_cell(table, "%s", function_name(row->function));
        table_add_cell(table, "%s", tier_name(row->frame->tier));
        add_bytecode(table, row->frame);
        add_source(table, row->function->url, row->frame->position);
        table_add_cell(
            table, "%s",
            outer == NO_FUNCTION ? "" : function_name(profile_function(report->profile, outer)));
    }
    finish_section(report, "Hottest bytecodes", table);
}

static void write_native(const struct report *report)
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

static void write_threads(const struct report *report)
{
    const GPtrArray *threads = report->summary->threads;
    struct table *table = table_new();

    table_add_column(table, "samples", COLUMN_NUMBER);
    table_add_column(table, "pid", COLUMN_NUMBER);
    table_add_column(table, "tid", COLUMN_NUMBER);
    table_add_column(table, "isolate", COLUMN_NUMBER);
    table_add_column(table, "name", COLUMN_NAME);

    for (guint i = 0; i < row_count(report, threads->len); i++) {
        const struct thread *thread = g_ptr_array_index(threads, i);

        table_add_cell(table, "%u", thread->samples->len);
        table_add_cell(table, "%d", (int32_t)thread->pid);
        table_add_cell(table, "%d", (int32_t)thread->tid);
        if (thread->context_index >= 0)
            table_add_cell(table, "%d", thread->context_index);
        else
            table_add_cell(table, "%s", "");
        table_add_cell(table, "%s", thread->name);
    }
    finish_section(report, "Threads", table);
}

void write_text(const struct profile *profile, const struct output_options *options, FILE *out)
{
    struct summary *summary = summary_new(profile, ORDER_BY_WEIGHT);
    struct report report = {profile, summary, options, out};

    write_heading(&report);
    write_quality(&report);

    if (summary->all.samples)
        write_tiers(&report);
    if (summary->functions->len)
        write_functions(&report);
    if (summary->bytecodes->len)
        write_bytecodes(&report);
    if (summary->native->len)
        write_native(&report);
    if (summary->threads->len > 1)
        write_threads(&report);

    summary_free(summary);
}
