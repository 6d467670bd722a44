/* One line for each distinct stack, for flame graph tools: "root;caller;callee COUNT". */
#include "base/text.h"
#include "output/format.h"
#include "profile/call_tree.h"

#include <inttypes.h>

/* The format has no escapes, so a semicolon in a name becomes its full-width form. */
static GString *function_label(const struct function *function)
{
    g_autoptr(GString) label = g_string_new(function_name(function));

    if (function->kind == FUNCTION_JS && (*function->url || function->position.line))
        g_string_append_printf(label, " %s", function->url);
    if (function->position.line)
        g_string_append_printf(label, ":%d", function->position.line);

    g_string_replace(label, ";", "；", 0);

    g_autofree char *printable = text_printable(label->str);
    return g_string_new(printable);
}

static void free_label(gpointer label)
{
    g_string_free(label, TRUE);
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

/* The labels of a node's path, each with a semicolon after it. */
struct path_text {
    const struct trie *trie;
    const GPtrArray *labels; /* by function */
    GString *text;
    uint32_t node;
};

static const GString *label_of(const struct path_text *path, uint32_t node)
{
    return g_ptr_array_index(path->labels, path->trie->nodes[node].item);
}

static size_t length_below(const struct path_text *path, uint32_t ancestor, uint32_t node)
{
    size_t length = 0;

    for (; node != ancestor; node = path->trie->nodes[node].parent)
        length += label_of(path, node)->len + 1;
    return length;
}

/* Neighbouring lines mostly begin alike, so only their ends are written again. */
static void move_path(struct path_text *path, uint32_t node)
{
    uint32_t common = common_ancestor(path->trie, path->node, node);
    size_t end =
        path->text->len - length_below(path, common, path->node) + length_below(path, common, node);

    g_string_set_size(path->text, end);
    for (path->node = node; node != common; node = path->trie->nodes[node].parent) {
        const GString *label = label_of(path, node);

        path->text->str[--end] = ';';
        end -= label->len;
        memcpy(path->text->str + end, label->str, label->len);
    }
}

void write_folded(const struct profile *profile, const struct output_options *options G_GNUC_UNUSED,
                  FILE *out)
{
    struct call_tree *tree = call_tree_new(profile, TREE_ALL_FRAMES);
    g_autoptr(GArray) counts = count_by_node(profile, tree);
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(free_label);
    g_autoptr(GString) text = g_string_new(NULL);
    struct path_text path = {&tree->nodes, labels, text, TRIE_ROOT};

    for (guint i = 0; i < profile->functions->len; i++)
        g_ptr_array_add(labels, function_label(profile_function(profile, i)));

    for (uint32_t leaf = 0; leaf < counts->len; leaf++) {
        uint64_t count = g_array_index(counts, uint64_t, leaf);
        if (!count)
            continue;

        move_path(&path, leaf);
        if (leaf == TRIE_ROOT)
            fputs(profile_function(profile, LABEL_UNKNOWN)->name, out);
        else
            fwrite_unlocked(text->str, 1, text->len - 1, out);
        fprintf(out, " %" PRIu64 "\n", count);
    }

    call_tree_free(tree);
}
