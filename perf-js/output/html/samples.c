/*
 * Each thread's samples, summed in each bucket of time twice: by node of the call tree, and by
 * *tip*, which is what the top of the stack counts as. Tips keep tiers and self times exact where
 * the tree is folded. page/data.mjs describes the packed text.
 */
#include "base/compare.h"
#include "base/hash.h"
#include "output/html/tree.h"

#include <math.h>

/* With more samples, weights are rounded to a fraction of the mean, which takes fewer digits. */
#define MAX_SAMPLES_WITH_EXACT_WEIGHTS 100000
#define UNITS_PER_MEAN_WEIGHT 16

#define DIGIT_BITS 5
#define MORE_DIGITS (1U << DIGIT_BITS)

enum cell_flag {
    HAS_COUNT = 1 << 0,
    HAS_WEIGHT = 1 << 1,
    FLAG_BITS = 2,
};

struct tip {
    uint32_t innermost; /* an item */
    uint32_t charged;   /* the item of the innermost JavaScript frame or its label, or NO_FRAME */
    uint32_t tier;      /* of the sample */
    uint32_t is_folded;
};

struct cell {
    uint32_t bucket;
    uint32_t key;
    struct amount amount;
};

struct packer {
    const struct digest *digest;
    struct page_tree tree;
    GPtrArray *tips;
    GHashTable *tip_numbers;
    double weight_unit;
    uint64_t usual_units; /* the weight of a sample, unless its cell says otherwise */
};

static guint hash_tip(gconstpointer key)
{
    const struct tip *tip = key;

    return hash_finish(hash_add(hash_add(tip->innermost, (uint64_t)tip->tier << 32), tip->charged));
}

static gboolean tips_are_equal(gconstpointer left, gconstpointer right)
{
    return memcmp(left, right, sizeof(struct tip)) == 0;
}

static uint32_t tip_of_stack(struct packer *packer, uint32_t stack)
{
    const struct profile *profile = packer->digest->profile;
    const struct page_tree *tree = &packer->tree;
    struct verdict verdict = verdict_of_stack(profile, stack);
    struct tip tip = {
        .innermost =
            tree->item_of_frame[stack == TRIE_ROOT ? LABEL_UNKNOWN : stack_frame(profile, stack)],
        .charged = verdict.charged_stack == TRIE_ROOT
                       ? NO_FRAME
                       : tree->item_of_frame[stack_frame(profile, verdict.charged_stack)],
        .tier = verdict.tier,
        .is_folded = tree->nodes.nodes[tree->node_of_stack[stack]].item == SMALLER_ITEM,
    };
    gpointer number;

    if (!g_hash_table_lookup_extended(packer->tip_numbers, &tip, NULL, &number)) {
        struct tip *copy = g_memdup2(&tip, sizeof tip);

        number = number_key(packer->tips->len);
        g_ptr_array_add(packer->tips, copy);
        g_hash_table_insert(packer->tip_numbers, copy, number);
    }
    return GPOINTER_TO_UINT(number);
}

static uint32_t node_of_stack(struct packer *packer, uint32_t stack)
{
    return packer->tree.node_of_stack[stack];
}

static void pack_number(GString *text, uint64_t number)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    for (; number >= MORE_DIGITS; number >>= DIGIT_BITS)
        g_string_append_c(text, digits[MORE_DIGITS | (number % MORE_DIGITS)]);
    g_string_append_c(text, digits[number]);
}

static void pack_cell(const struct packer *packer, GString *text, uint32_t key_step,
                      struct amount amount)
{
    uint64_t units = (uint64_t)llround((double)amount.weight / packer->weight_unit);
    unsigned flags = (amount.samples == 1 ? 0 : HAS_COUNT) |
                     (units == amount.samples * packer->usual_units ? 0 : HAS_WEIGHT);

    pack_number(text, (uint64_t)key_step << FLAG_BITS | flags);
    if (flags & HAS_COUNT)
        pack_number(text, amount.samples);
    if (flags & HAS_WEIGHT)
        pack_number(text, units);
}

static int compare_cells(gconstpointer left_cell, gconstpointer right_cell)
{
    const struct cell *left = left_cell;
    const struct cell *right = right_cell;

    return left->bucket == right->bucket ? COMPARE(left->key, right->key)
                                         : COMPARE(left->bucket, right->bucket);
}

static void write_cells(struct packer *packer, const struct thread *thread,
                        uint32_t (*key_of_stack)(struct packer *, uint32_t), const char *name,
                        struct json *json)
{
    const struct digest *digest = packer->digest;
    guint count = thread->samples->len;
    g_autofree struct cell *cells = g_new(struct cell, count);
    g_autoptr(GString) text = g_string_new(NULL);
    struct cell previous = {0};

    for (guint i = 0; i < count; i++) {
        const struct sample *sample = thread_sample(thread, i);

        cells[i] = (struct cell){
            .bucket = (uint32_t)((sample->time - digest->summary->first_time) / digest->bucket_ns),
            .key = key_of_stack(packer, sample->stack),
            .amount = {1, sample->weight},
        };
    }
    qsort(cells, count, sizeof *cells, compare_cells);

    for (guint i = 0; i < count;) {
        struct cell cell = cells[i];

        for (i++; i < count && compare_cells(&cell, &cells[i]) == 0; i++)
            amount_add(&cell.amount, cells[i].amount);

        if (cell.bucket != previous.bucket) {
            g_string_append_c(text, ' ');
            pack_number(text, cell.bucket - previous.bucket);
            previous.key = 0;
        }
        pack_cell(packer, text, cell.key - previous.key, cell.amount);
        previous = cell;
    }
    json_string(json, name, text->str);
}

static void write_threads(struct packer *packer, struct json *json)
{
    const GPtrArray *threads = packer->digest->summary->threads;

    json_open_array(json, "threads");
    for (guint i = 0; i < threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(threads, i);

        if (!thread->samples->len)
            continue;

        json_open_object(json, NULL);
        json_integer(json, "pid", thread->pid);
        json_integer(json, "tid", thread->tid);
        json_string(json, "name", thread->name);
        json_integer(json, "isolate", thread->context_index);
        json_integer(json, "samples", thread->samples->len);
        write_cells(packer, thread, node_of_stack, "byNode", json);
        write_cells(packer, thread, tip_of_stack, "byTip", json);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_nodes(const struct trie *trie, struct json *json)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (uint32_t node = TRIE_ROOT + 1; node < trie->count; node++) {
        pack_number(text, node - trie->nodes[node].parent);
        pack_number(text, trie->nodes[node].item);
    }
    json_string(json, "nodes", text->str);
}

static void write_tips(const GPtrArray *tips, struct json *json)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < tips->len; i++) {
        const struct tip *tip = g_ptr_array_index(tips, i);

        pack_number(text, tip->innermost);
        pack_number(text, tip->charged == NO_FRAME ? 0 : tip->charged + 1);
        pack_number(text, tip->tier);
        pack_number(text, tip->is_folded);
    }
    json_string(json, "tips", text->str);
}

void digest_write_samples(const struct digest *digest, struct json *json)
{
    struct amount all = digest->summary->all;
    uint64_t mean = all.samples ? all.weight / all.samples : 0;
    bool is_rounded = all.samples > MAX_SAMPLES_WITH_EXACT_WEIGHTS && mean > UNITS_PER_MEAN_WEIGHT;
    struct packer packer = {
        .digest = digest,
        .tips = g_ptr_array_new_with_free_func(g_free),
        .tip_numbers = g_hash_table_new(hash_tip, tips_are_equal),
        .weight_unit = is_rounded ? (double)mean / UNITS_PER_MEAN_WEIGHT : 1,
        .usual_units = is_rounded ? UNITS_PER_MEAN_WEIGHT : mean,
    };

    page_tree_init(&packer.tree, digest);

    json_number(json, "bucketMs", (double)digest->bucket_ns / NANOSECONDS_PER_MILLISECOND);
    json_integer(json, "bucketCount", digest->bucket_count);
    json_number(json, "weightUnit", packer.weight_unit);
    json_integer(json, "usualUnits", (int64_t)packer.usual_units);
    write_threads(&packer, json);
    write_nodes(&packer.tree.nodes, json);
    write_tips(packer.tips, json);

    page_tree_clear(&packer.tree);
    g_hash_table_unref(packer.tip_numbers);
    g_ptr_array_unref(packer.tips);
}
