#include "output/html/digest.h"

#include "base/compare.h"
#include "base/hash.h"

#define MAX_FUNCTIONS 20000
#define MIN_BUCKETS 50
#define MAX_BUCKETS 400

/* Narrower buckets would hold one sample or none, and the timeline would show only noise. */
#define SAMPLES_PER_BUCKET 16
#define MIN_INTERVALS_PER_BUCKET 4

static int compare_totals(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct function_row *)right)->total.samples,
                   ((const struct function_row *)left)->total.samples);
}

static void choose_functions(struct digest *digest)
{
    static const struct function smaller = {
        .kind = FUNCTION_LABEL, .name = "(smaller frames)", .url = "", .tier = TIER_UNKNOWN};
    const struct summary *summary = digest->summary;
    g_autoptr(GArray) sampled = g_array_copy(summary->functions);

    g_array_append_vals(digest->rows, &(struct function_row){.function = &smaller}, 1);
    for (uint32_t label = 0; label < LABEL_COUNT; label++) {
        struct function_row row = {.function = profile_function(digest->profile, label)};

        g_array_append_val(digest->rows, row);
    }

    g_array_append_vals(sampled, summary->native->data, summary->native->len);
    g_array_sort(sampled, compare_totals);
    g_array_append_vals(digest->rows, sampled->data, MIN(sampled->len, MAX_FUNCTIONS));

    for (guint i = 0; i < digest->rows->len; i++)
        g_hash_table_insert(digest->numbers,
                            (gpointer)g_array_index(digest->rows, struct function_row, i).function,
                            number_key(i));
}

void digest_init(struct digest *digest, const struct profile *profile)
{
    *digest = (struct digest){
        .profile = profile,
        .summary = summary_new(profile, ORDER_BY_WEIGHT),
        .rows = g_array_new(FALSE, FALSE, sizeof(struct function_row)),
        .numbers = number_table_new(NULL),
    };
    choose_functions(digest);

    uint64_t span = digest->summary->last_time - digest->summary->first_time;
    uint64_t wanted =
        CLAMP(digest->summary->all.samples / SAMPLES_PER_BUCKET, MIN_BUCKETS, MAX_BUCKETS);

    digest->bucket_ns =
        MAX(span / wanted + 1, MIN(profile->interval_ns, span) * MIN_INTERVALS_PER_BUCKET);
    digest->bucket_count = (uint32_t)(span / digest->bucket_ns) + 1;
}

void digest_clear(struct digest *digest)
{
    g_hash_table_unref(digest->numbers);
    g_array_unref(digest->rows);
    summary_free(digest->summary);
}

uint32_t digest_number(const struct digest *digest, const struct function *function)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(digest->numbers, function));
}

double digest_time_ms(const struct digest *digest, uint64_t time)
{
    return (double)(int64_t)(time - digest->summary->first_time) / NANOSECONDS_PER_MILLISECOND;
}
