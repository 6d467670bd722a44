#include "output/log_text.h"

#include "output/text_parts.h"

#include <inttypes.h>

static void write_compilations(const struct log_summary *summary, size_t width, FILE *out)
{
    struct table *table = table_new();

    table_add_column(table, "tier", COLUMN_LABEL);
    table_add_column(table, "count", COLUMN_NUMBER);
    table_add_column(table, "size", COLUMN_NUMBER);

    for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
        if (!summary->compilations[tier])
            continue;

        g_autofree char *size = g_format_size(summary->code_bytes[tier]);
        table_add_cell(table, "%s", tier_name(tier));
        table_add_cell(table, "%" PRIu64, summary->compilations[tier]);
        table_add_cell(table, "%s", size);
    }

    fputs("\nCompilations\n", out);
    table_finish(table, width, out);
}

static void add_collections(struct table *table, const char *kind, const struct collection_sum *sum)
{
    g_autofree char *total = duration_text(sum->total_ns);
    g_autofree char *longest = duration_text(sum->longest_ns);

    table_add_cell(table, "%s", kind);
    table_add_cell(table, "%" PRIu64, sum->count);
    table_add_cell(table, "%s", total);
    table_add_cell(table, "%s", longest);
}

static void write_collections(const struct log_summary *summary, size_t width, FILE *out)
{
    struct table *table = table_new();

    table_add_column(table, "kind", COLUMN_LABEL);
    table_add_column(table, "count", COLUMN_NUMBER);
    table_add_column(table, "paused", COLUMN_NUMBER);
    table_add_column(table, "longest", COLUMN_NUMBER);
    add_collections(table, "minor", &summary->minor);
    add_collections(table, "major", &summary->major);

    fputs("\nCollections\n", out);
    table_finish(table, width, out);
}

void write_log_text(const char *path, const struct log_summary *summary, size_t width, FILE *out)
{
    g_autofree char *duration = duration_text(summary->duration_ns);

    write_wrapped(out, HEADING_INDENT, "Log       %s", path);
    write_wrapped(out, HEADING_INDENT, "Engine    %s", summary->engine);
    write_wrapped(out, HEADING_INDENT, "Process   %u, with %u isolate%s, logged for %s",
                  summary->pid, summary->isolates, summary->isolates == 1 ? "" : "s", duration);
    write_compilations(summary, width, out);
    write_collections(summary, width, out);
}
