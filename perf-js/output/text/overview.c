/* What was recorded, how well, and where the CPU was. */
#include "output/text/section.h"

#define BAR_WIDTH 30
#define BAR_STEPS 8
#define LARGEST_STACK_COPY 65528
#define NOTABLE_SHARE 0.01

static void write_other_events(const struct report *report)
{
    const struct profile *profile = report->profile;
    g_autoptr(GString) others = g_string_new(NULL);

    /* The blocks of --off-cpu are an event too, and have a section of their own. */
    if (profile->has_blocks)
        return;

    for (guint i = 0; i < profile->events->len; i++) {
        const struct event_count *event = &g_array_index(profile->events, struct event_count, i);

        if (event->samples && !event->is_reported)
            g_string_append_printf(others, "%s%" PRIu64 " of %s", others->len ? ", " : "",
                                   event->samples, event->name);
    }

    if (others->len)
        write_wrapped(report->out, HEADING_INDENT, "Left out  %s; choose with --event",
                      others->str);
}

void section_heading(const struct report *report)
{
    const struct profile *profile = report->profile;
    const struct summary *summary = report->summary;
    g_autoptr(GString) line = g_string_new(NULL);
    g_autofree char *cpu_time = duration_text(summary->all.weight);
    g_autofree char *wall_time = duration_text(summary->last_time - summary->first_time);
    g_autofree char *interval = duration_text(profile->interval_ns);
    guint threads = 0;

    for (guint i = 0; i < profile->threads->len; i++)
        threads +=
            ((const struct thread *)g_ptr_array_index(profile->threads, i))->samples->len > 0;

    if (profile->command)
        write_wrapped(report->out, HEADING_INDENT, "Command   %s", profile->command);
    if (profile->engine)
        write_wrapped(report->out, HEADING_INDENT, "Engine    %s", profile->engine);

    g_string_printf(line, "%" PRIu64 " of %s, ", summary->all.samples, profile->event);
    if (profile->weight_is_time)
        g_string_append_printf(line, "%s of %s time", cpu_time,
                               profile->is_imported ? "busy" : "CPU");
    else
        g_string_append_printf(line, "%" PRIu64 " events", summary->all.weight);
    if (summary->last_time)
        g_string_append_printf(line, " in %s", wall_time);
    write_wrapped(report->out, HEADING_INDENT, "Samples   %s, on %u thread%s", line->str, threads,
                  threads == 1 ? "" : "s");
    write_other_events(report);

    if (profile->is_from_timers && profile->interval_ns)
        write_wrapped(report->out, HEADING_INDENT,
                      "Sampler   timers, without kernel frames; the measured interval is %s",
                      interval);
}

static double sample_share(const struct report *report, uint64_t samples)
{
    return report->summary->all.samples ? (double)samples / (double)report->summary->all.samples
                                        : 0;
}

static const char *quality_advice(const struct report *report)
{
    const struct summary *summary = report->summary;
    bool lacks_frames =
        summary->caller_lost || sample_share(report, summary->truncated) >= NOTABLE_SHARE;

    if (report->profile->stack_source == STACKS_NONE)
        return "The recording has no stacks. Use perf-js record, or add -g to perf record.";
    if (report->profile->stack_source == STACKS_FRAME_POINTERS && lacks_frames)
        return "To recover callers and whole stacks, use perf-js record or --call-graph "
               "dwarf,65528.";
    if (report->profile->stack_copy_size && report->profile->stack_copy_size < LARGEST_STACK_COPY &&
        sample_share(report, summary->truncated) >= NOTABLE_SHARE)
        return "perf copied too little of each stack. Use perf-js record or --call-graph "
               "dwarf," G_STRINGIFY(LARGEST_STACK_COPY) ".";
    return NULL;
}

void section_quality(const struct report *report)
{
    const struct summary *summary = report->summary;
    const char *advice = quality_advice(report);

    write_wrapped(report->out, HEADING_INDENT,
                  "Quality   %" PRIu64 " lost, %" PRIu64 " throttled, %.1f%% unresolved, %.1f%% "
                  "truncated, %.1f%% caller lost",
                  report->profile->lost, report->profile->throttled,
                  100 * sample_share(report, summary->unresolved),
                  100 * sample_share(report, summary->truncated),
                  100 * sample_share(report, summary->caller_lost));
    if (advice)
        write_wrapped(report->out, HEADING_INDENT, "          %s", advice);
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

void section_tiers(const struct report *report)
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
}

void section_states(const struct report *report)
{
    const struct summary *summary = report->summary;

    if (!summary->all.samples)
        return;

    g_autoptr(GString) line = g_string_new(NULL);

    for (enum vm_state state = 0; state < STATE_COUNT; state++)
        g_string_append_printf(line, "%s%s %.1f%%", state ? ", " : "", vm_state_name(state),
                               percentage(summary->states[state], summary->all));

    fputs("\nVM states\n", report->out);
    write_wrapped(report->out, strlen("  "), "  %s", line->str);
}
