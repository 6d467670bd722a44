/*
 * Valgrind's Callgrind format, for KCachegrind: each line's own cost, and the cost of its calls.
 *
 * Readers take a function's total to be the sum of the calls to it. So a recursive call costs
 * nothing, and the outermost functions are called by a root.
 */
#include "base/hash.h"
#include "base/text.h"
#include "output/export_names.h"
#include "output/format.h"
#include "profile/call_tree.h"
#include "profile/summary.h"

#include <inttypes.h>

#define ROOT_NAME "(root)"

/* A frame's own cost if it has no callee. The root's frame is NO_FRAME. */
struct cost {
    uint32_t frame;
    uint32_t callee;
    struct amount amount;
};

struct writer {
    const struct profile *profile;
    FILE *out;
    GArray *costs;
    GHashTable *cost_numbers; /* frame and callee to the index plus 1 */
    GPtrArray *names;
    GHashTable *file_ids;
    bool *is_named; /* by function */
};

static void add_cost(struct writer *writer, uint32_t frame, uint32_t callee, struct amount amount)
{
    guint number =
        GPOINTER_TO_UINT(g_hash_table_lookup(writer->cost_numbers, pair_key(frame, callee)));

    if (!number) {
        number =
            g_array_append_vals(writer->costs, &(struct cost){.frame = frame, .callee = callee}, 1)
                ->len;
        g_hash_table_insert(writer->cost_numbers, pair_key(frame, callee), number_key(number));
    }
    amount_add(&g_array_index(writer->costs, struct cost, number - 1).amount, amount);
}

static uint32_t frame_of(const struct trie *trie, uint32_t node)
{
    return node == TRIE_ROOT ? NO_FRAME : trie->nodes[node].item;
}

/* Adds the costs of the frames themselves, and gives each node's total. */
static GArray *count_nodes(struct writer *writer, struct call_tree *tree)
{
    GArray *totals = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct amount)), 1);

    for (guint i = 0; i < writer->profile->threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(writer->profile->threads, i);

        for (guint j = 0; j < thread->samples->len; j++) {
            const struct sample *sample = thread_sample(thread, j);
            uint32_t node = call_tree_node(tree, sample->stack);
            struct amount amount = {1, sample->weight};

            g_array_set_size(totals, tree->nodes.count);
            amount_add(&g_array_index(totals, struct amount, node), amount);
            add_cost(writer, frame_of(&tree->nodes, node), NO_FUNCTION, amount);
        }
    }

    for (uint32_t node = totals->len - 1; node != TRIE_ROOT; node--)
        amount_add(&g_array_index(totals, struct amount, tree->nodes.nodes[node].parent),
                   g_array_index(totals, struct amount, node));
    return totals;
}

static void count_calls(struct writer *writer, const struct trie *trie, const GArray *totals)
{
    g_autofree struct trie_links *links = trie_link(trie);
    g_autofree uint32_t *depths = g_new0(uint32_t, writer->profile->functions->len);

    for (uint32_t node = links[TRIE_ROOT].first_child; node != TRIE_ROOT;) {
        uint32_t function = profile_frame(writer->profile, trie->nodes[node].item)->function;
        struct amount total = g_array_index(totals, struct amount, node);

        add_cost(writer, frame_of(trie, trie->nodes[node].parent), function,
                 depths[function]++ ? (struct amount){0} : total);

        uint32_t next = links[node].first_child;
        for (; !next && node != TRIE_ROOT; node = trie->nodes[node].parent) {
            depths[profile_frame(writer->profile, trie->nodes[node].item)->function]--;
            next = links[node].next_sibling;
        }
        node = next;
    }
}

/* A name is given once, with a number that stands for it from then on. */
static void write_file(struct writer *writer, const char *key, const char *url)
{
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->file_ids, url));

    if (id) {
        fprintf(writer->out, "%s=(%u)\n", key, id);
        return;
    }

    g_autofree char *path = export_path(url);

    id = g_hash_table_size(writer->file_ids) + 1;
    g_hash_table_insert(writer->file_ids, (gpointer)url, number_key(id));
    fprintf(writer->out, "%s=(%u) %s\n", key, id, *path ? path : "???");
}

static void write_function(struct writer *writer, const char *file_key, const char *key,
                           uint32_t function)
{
    bool is_root = function == writer->profile->functions->len;

    write_file(writer, file_key,
               is_root ? string_intern("") : profile_function(writer->profile, function)->url);
    fprintf(writer->out, "%s=(%u)", key, function + 1);
    if (!writer->is_named[function])
        fprintf(writer->out, " %s",
                is_root ? ROOT_NAME : (const char *)g_ptr_array_index(writer->names, function));
    fputc('\n', writer->out);
    writer->is_named[function] = true;
}

static void write_cost(struct writer *writer, const struct cost *cost)
{
    const struct profile *profile = writer->profile;
    const struct frame *frame =
        cost->frame == NO_FRAME ? NULL : profile_frame(profile, cost->frame);

    /* Readers would count a line in another file as another function. */
    int32_t line = frame && frame->url == profile_function(profile, frame->function)->url
                       ? frame->position.line
                       : 0;

    fputc('\n', writer->out);
    write_function(writer, "fl", "fn", frame ? frame->function : profile->functions->len);

    /* Samples do not tell how many calls there were. */
    if (cost->callee != NO_FUNCTION) {
        write_function(writer, "cfl", "cfn", cost->callee);
        fprintf(writer->out, "calls=1 %d\n",
                profile_function(profile, cost->callee)->position.line);
    }
    fprintf(writer->out, "%d %" PRIu64 " %" PRIu64 "\n", line, cost->amount.samples,
            cost->amount.weight);
}

static void write_heading(const struct profile *profile, struct amount all, FILE *out)
{
    g_autofree char *command = text_printable(profile->command ? profile->command : "???");

    fprintf(out,
            "# callgrind format\nversion: 1\ncreator: perf-js " PERFJS_VERSION "\ncmd: %s\n"
            "positions: line\nevents: Samples %s\nsummary: %" PRIu64 " %" PRIu64 "\n",
            command, profile->weight_is_time ? "Nanoseconds" : "Events", all.samples, all.weight);
}

void write_callgrind(const struct profile *profile, const struct output_options *options, FILE *out)
{
    struct call_tree *tree =
        call_tree_new_of_frames(profile, options->native ? TREE_ALL_FRAMES : TREE_CHARGED_FRAMES);
    g_autoptr(GArray) costs = g_array_new(FALSE, FALSE, sizeof(struct cost));
    g_autoptr(GHashTable) cost_numbers = number_table_new(NULL);
    g_autoptr(GPtrArray) names = export_names(profile);
    g_autoptr(GHashTable) file_ids = number_table_new(NULL);
    g_autofree bool *is_named = g_new0(bool, profile->functions->len + 1);
    struct writer writer = {profile, out, costs, cost_numbers, names, file_ids, is_named};
    g_autoptr(GArray) totals = count_nodes(&writer, tree);

    count_calls(&writer, &tree->nodes, totals);
    call_tree_free(tree);

    write_heading(profile, g_array_index(totals, struct amount, TRIE_ROOT), out);
    for (guint i = 0; i < costs->len; i++)
        write_cost(&writer, &g_array_index(costs, struct cost, i));
}
