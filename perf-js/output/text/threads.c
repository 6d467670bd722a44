/* Each thread's samples and time. */
#include "output/text/section.h"
#include "profile/call_sites.h"

static void add_average(struct table *table, const struct spread *spread)
{
    if (spread->count)
        table_add_cell(table, "%.1f µs",
                       (double)spread_average(spread) / (double)NANOSECONDS_PER_MICROSECOND);
    else
        table_add_cell(table, "%s", "");
}

void section_threads(const struct report *report)
{
    const GPtrArray *threads = report->summary->threads;
    const struct profile *profile = report->profile;

    if (threads->len < 2 && !profile->has_switches)
        return;

    struct table *table = table_new();

    table_add_column(table, "samples", COLUMN_NUMBER);
    table_add_column(table, "missed", COLUMN_NUMBER);
    table_add_column(table, "pid", COLUMN_NUMBER);
    table_add_column(table, "tid", COLUMN_NUMBER);
    table_add_column(table, "isolate", COLUMN_DETAIL);
    table_add_column(table, "running", COLUMN_NUMBER);
    table_add_column(table, "waiting for CPU", COLUMN_NUMBER);
    table_add_column(table, "blocked", COLUMN_NUMBER);
    table_add_column(table, "of which idle", COLUMN_NUMBER);
    table_add_column(table, "late by", COLUMN_DETAIL);
    table_add_column(table, "walk", COLUMN_DETAIL);
    table_add_column(table, "name", COLUMN_NAME);

    for (guint i = 0; i < row_count(report, threads->len); i++) {
        const struct thread *thread = g_ptr_array_index(threads, i);
        if (!thread->samples->len && i > 0)
            break;

        table_add_cell(table, "%u", thread->samples->len);
        table_add_cell(table, "%.0" PRIu64, thread->missed_samples);
        table_add_cell(table, "%d", (int32_t)thread->pid);
        table_add_cell(table, "%d", (int32_t)thread->tid);
        if (thread->context_index >= 0)
            table_add_cell(table, "%d", thread->context_index);
        else
            table_add_cell(table, "%s", "");
        add_duration(table, thread->running_ns, profile->has_switches);
        add_duration(table, thread->waiting_ns, profile->has_switches);
        add_duration(table, thread->blocked_ns, profile->has_switches);
        add_duration(table, thread_idle_ns(profile, thread), profile->has_blocks);
        add_average(table, &thread->sample_bias);
        add_average(table, &thread->sample_duration);
        table_add_cell(table, "%s", thread->name);
    }
    finish_section(report, "Threads", table);
}
