/* Each thread's call tree. */
#include "base/compare.h"
#include "output/text/section.h"
#include "profile/tree_counts.h"

/* Of the thread's samples. */
#define LEAST_SHOWN_SHARE 0.005

/* Deeper rows start again at the margin, with their depth. */
#define DEEPEST_INDENT 40
#define NARROW_DEEPEST_INDENT 8
#define NARROW_WIDTH 120

struct pending_row {
    uint32_t node;
    uint32_t depth;
    uint32_t total;
};

static void add_row(struct table *table, const struct function *function,
                    const struct tree_count *count, struct pending_row row, size_t width)
{
    uint32_t deepest = width < NARROW_WIDTH ? NARROW_DEEPEST_INDENT : DEEPEST_INDENT;
    g_autofree char *source = source_text(function->url, function->position);
    g_autofree char *depth =
        row.depth < deepest ? g_strdup("") : g_strdup_printf("[%u] ", row.depth);

    table_add_cell(table, "%u", row.total);
    table_add_cell(table, "%u", tree_count_sum(count->self));

    for (enum tier tier = 0; tier_runs_functions(tier); tier++) {
        if (count->total[tier])
            table_add_cell(table, "%u/%u", count->total[tier], count->self[tier]);
        else
            table_add_cell(table, "%s", "");
    }
    table_add_cell(table, "%*s%s%s  %s", (int)(row.depth % deepest), "", depth,
                   function_name(function), source);
}

static int compare_totals(const void *left, const void *right)
{
    return COMPARE(((const struct pending_row *)left)->total,
                   ((const struct pending_row *)right)->total);
}

/* The largest goes on last, so that it comes off first. */
static void push_children(GArray *pending, const struct trie_links *links,
                          const struct tree_count *counts, uint32_t parent, uint32_t depth)
{
    guint first = pending->len;

    for (uint32_t node = links[parent].first_child; node; node = links[node].next_sibling) {
        struct pending_row row = {node, depth, tree_count_sum(counts[node].total)};

        g_array_append_val(pending, row);
    }

    if (pending->len > first)
        qsort(&g_array_index(pending, struct pending_row, first), pending->len - first,
              sizeof(struct pending_row), compare_totals);
}

static void write_tree(const struct report *report, const struct thread *thread)
{
    struct tree_counts tree;

    tree_counts_init(&tree, report->profile, thread,
                     report->options->native ? TREE_ALL_FRAMES : TREE_JS_FRAMES, LEAST_SHOWN_SHARE);

    g_autofree struct trie_links *links = trie_link(&tree.nodes);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(struct pending_row));
    struct table *table = table_new();

    table_add_column(table, "total", COLUMN_NUMBER);
    table_add_column(table, "self", COLUMN_NUMBER);
    for (enum tier tier = 0; tier_runs_functions(tier); tier++)
        table_add_column(table, tier_name(tier), COLUMN_NUMBER);
    table_add_column(table, "function", COLUMN_LABEL);

    for (push_children(pending, links, tree.counts, TRIE_ROOT, 0); pending->len;) {
        struct pending_row row = g_array_index(pending, struct pending_row, pending->len - 1);

        g_array_set_size(pending, pending->len - 1);
        add_row(table, profile_function(report->profile, tree.nodes.nodes[row.node].item),
                &tree.counts[row.node], row, report->options->width);
        push_children(pending, links, tree.counts, row.node, row.depth + 1);
    }

    g_autofree char *title =
        g_strdup_printf("Call tree of thread %d (%s), %u samples; tiers show total/self",
                        (int32_t)thread->tid, thread->name, thread->samples->len);
    finish_section(report, title, table);
    tree_counts_clear(&tree);
}

void section_trees(const struct report *report)
{
    g_autoptr(GPtrArray) threads = report->options->native
                                       ? g_ptr_array_ref(report->summary->threads)
                                       : profile_javascript_threads(report->profile);

    for (guint i = 0; i < threads->len; i++)
        write_tree(report, g_ptr_array_index(threads, i));
}
