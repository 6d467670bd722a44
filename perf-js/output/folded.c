/* One line for each distinct stack, for flame graph tools: "root;caller;callee COUNT". */
#include "base/text.h"
#include "output/format.h"
#include "profile/call_tree.h"

#include <inttypes.h>

/* The format has no escapes, so a semicolon in a name becomes its full-width form. */
static char *function_label(const struct function *function)
{
    g_autoptr(GString) label = g_string_new(function_name(function));

    if (function->kind == FUNCTION_JS && (*function->url || function->position.line))
        g_string_append_printf(label, " %s", function->url);
    if (function->position.line)
        g_string_append_printf(label, ":%d", function->position.line);

    g_string_replace(label, ";", "；", 0);
    return text_printable(label->str);
}

/* Samples of CPU time weigh the same. Other events count by their periods. */
static GArray *count_by_node(const struct profile *profile, struct call_tree *tree)
{
    GArray *counts = g_array_new(FALSE, TRUE, sizeof(uint64_t));

    for (guint i = 0; i < profile->threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(profile->threads, i);

        for (guint j = 0; j < thread->samples->len; j++) {
            const struct sample *sample = thread_sample(thread, j);
            uint32_t node = call_tree_node(tree, sample->stack);

            if (node >= counts->len)
                g_array_set_size(counts, tree->nodes.count);
            g_array_index(counts, uint64_t, node) += profile->weight_is_time ? 1 : sample->weight;
        }
    }

    return counts;
}

void write_folded(const struct profile *profile, const struct output_options *options G_GNUC_UNUSED,
                  FILE *out)
{
    struct call_tree *tree = call_tree_new(profile, TREE_ALL_FRAMES);
    g_autoptr(GArray) counts = count_by_node(profile, tree);
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) path = g_ptr_array_new();

    for (guint i = 0; i < profile->functions->len; i++)
        g_ptr_array_add(labels, function_label(profile_function(profile, i)));

    for (uint32_t leaf = 0; leaf < counts->len; leaf++) {
        uint64_t count = g_array_index(counts, uint64_t, leaf);
        if (!count)
            continue;

        g_ptr_array_set_size(path, 0);
        for (uint32_t node = leaf; node != TRIE_ROOT; node = tree->nodes.nodes[node].parent)
            g_ptr_array_add(path, g_ptr_array_index(labels, tree->nodes.nodes[node].item));
        if (!path->len)
            g_ptr_array_add(path, g_ptr_array_index(labels, LABEL_UNKNOWN));

        for (guint i = path->len; i-- > 0;) {
            fputs_unlocked(g_ptr_array_index(path, i), out);
            putc_unlocked(i ? ';' : ' ', out);
        }
        fprintf(out, "%" PRIu64 "\n", count);
    }

    call_tree_free(tree);
}
