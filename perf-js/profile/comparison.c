#include "profile/comparison.h"

#include "base/compare.h"

#include <math.h>

#define FALSE_ALARM_RATE 0.01 /* for the whole comparison */
#define RUN_TO_RUN_FACTOR 1.1 /* by which the same work may vary */
#define SMALLEST_SHARE 0.01   /* of the longer recording, that a change must reach */
#define LARGEST_DRIFT 1.5
#define WITNESS_SAMPLES 100
#define FEWEST_WITNESSES 2

struct judge {
    double intervals[SIDE_COUNT]; /* the mean weight of a sample */
    double smallest_change;
    double drift;
    guint trials;
};

static double mean_weight(struct amount amount)
{
    return amount.samples ? (double)amount.weight / (double)amount.samples : 0;
}

/* The logarithm of its ratio, less one standard error, so that chance alone shows little drift. */
static double sure_log_ratio(const struct amount *amounts)
{
    double ratio = log((double)amounts[AFTER].weight / (double)amounts[BEFORE].weight);
    double error = sqrt(1 / (double)amounts[BEFORE].samples + 1 / (double)amounts[AFTER].samples);

    return copysign(fmax(fabs(ratio) - error, 0), ratio);
}

static int compare_doubles(gconstpointer left, gconstpointer right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

static struct function_difference *function_at(const GArray *functions, guint index)
{
    return &g_array_index(functions, struct function_difference, index);
}

/* The change that more than half of the hot functions share. */
static double measure_drift(const GArray *functions)
{
    g_autoptr(GArray) ratios = g_array_new(FALSE, FALSE, sizeof(double));

    for (guint i = 0; i < functions->len; i++) {
        const struct amount *amounts = function_at(functions, i)->self.amounts;
        const struct function *function = function_at(functions, i)->pair.rows[BEFORE].function;

        /* The runtime's own functions do the start-up, whose time varies most. */
        if (MIN(amounts[BEFORE].samples, amounts[AFTER].samples) >= WITNESS_SAMPLES &&
            !function->is_runtime && amounts[BEFORE].weight && amounts[AFTER].weight) {
            double ratio = sure_log_ratio(amounts);

            g_array_append_val(ratios, ratio);
        }
    }

    if (ratios->len < FEWEST_WITNESSES)
        return 1;

    g_array_sort(ratios, compare_doubles);

    double lower_median = g_array_index(ratios, double, (ratios->len - 1) / 2);
    double upper_median = g_array_index(ratios, double, ratios->len / 2);
    double drift = exp(CLAMP(0, lower_median, upper_median));

    return CLAMP(drift, 1 / LARGEST_DRIFT, LARGEST_DRIFT);
}

/* The chance of so large a gap if `after` is truly `scale` times `before`, with Poisson counts. */
static double chance_of(const struct judge *judge, const struct amount *amounts, double scale)
{
    double before = (double)amounts[BEFORE].weight;
    double after = (double)amounts[AFTER].weight;
    double before_step = fmax(judge->intervals[BEFORE], mean_weight(amounts[BEFORE]));
    double after_step = fmax(judge->intervals[AFTER], mean_weight(amounts[AFTER]));
    double pooled =
        (before / before_step + after / after_step) / (1 / before_step + scale / after_step);
    double variance = pooled * scale * (scale * before_step + after_step);

    /* Counts are whole numbers, which matters when they are few. */
    double gap = fabs(after - scale * before) - fmax(before_step, after_step) / 2;

    return erfc(gap / sqrt(2 * variance));
}

static bool could_be_marked(const struct judge *judge, const struct amount *amounts)
{
    return (double)MAX(amounts[BEFORE].weight, amounts[AFTER].weight) >= judge->smallest_change;
}

static enum trend trend_of(const struct judge *judge, const struct amount *amounts)
{
    bool grew = weight_change(amounts) > 0;

    /* Drift may excuse a change, but never makes one. */
    double scale = grew ? fmax(judge->drift, 1) : fmin(judge->drift, 1);
    double expected = scale * (double)amounts[BEFORE].weight;
    double found = (double)amounts[AFTER].weight;
    bool is_large =
        grew ? found > expected * RUN_TO_RUN_FACTOR : found < expected / RUN_TO_RUN_FACTOR;

    if (!is_large || fabs(found - expected) < judge->smallest_change ||
        chance_of(judge, amounts, scale) * judge->trials > FALSE_ALARM_RATE)
        return TREND_NONE;
    return grew ? TREND_SLOWER : TREND_FASTER;
}

/* Where the kernel is not sampled, its time is missing or counts in the code that called it. */
static bool is_comparable(const struct comparison *comparison, enum tier tier)
{
    return !comparison->kernel_is_one_sided || tier < TIER_HOST;
}

static void mark_trends(struct comparison *comparison)
{
    const struct amount *totals = comparison->total.amounts;
    g_autoptr(GPtrArray) differences = g_ptr_array_new();
    struct judge judge = {
        .intervals = {mean_weight(totals[BEFORE]), mean_weight(totals[AFTER])},
        .smallest_change =
            SMALLEST_SHARE * (double)MAX(totals[BEFORE].weight, totals[AFTER].weight),
        .drift = comparison->drift,
    };

    g_ptr_array_add(differences, &comparison->total);
    for (enum tier tier = 0; tier < TIER_COUNT; tier++) {
        if (is_comparable(comparison, tier))
            g_ptr_array_add(differences, &comparison->tiers[tier]);
    }
    for (guint i = 0; i < comparison->functions->len; i++)
        g_ptr_array_add(differences, &function_at(comparison->functions, i)->self);

    for (guint i = 0; i < differences->len; i++)
        judge.trials +=
            could_be_marked(&judge, ((struct difference *)differences->pdata[i])->amounts);

    for (guint i = 0; i < differences->len; i++) {
        struct difference *difference = g_ptr_array_index(differences, i);

        difference->trend = trend_of(&judge, difference->amounts);
    }
}

static int compare_functions(gconstpointer left_row, gconstpointer right_row)
{
    const struct difference *left = &((const struct function_difference *)left_row)->self;
    const struct difference *right = &((const struct function_difference *)right_row)->self;
    int by_mark = COMPARE(right->trend != TREND_NONE, left->trend != TREND_NONE);

    return by_mark
               ? by_mark
               : COMPARE(fabs(weight_change(right->amounts)), fabs(weight_change(left->amounts)));
}

static void add_amounts(struct comparison *comparison, struct summary *const *summaries)
{
    g_autoptr(GArray) pairs = pair_functions(summaries[BEFORE], summaries[AFTER]);

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        comparison->total.amounts[side] = summaries[side]->all;
        for (enum tier tier = 0; tier < TIER_COUNT; tier++)
            comparison->tiers[tier].amounts[side] = summaries[side]->tiers[tier];
    }

    for (guint i = 0; i < pairs->len; i++) {
        const struct function_pair *pair = &g_array_index(pairs, struct function_pair, i);
        struct function_difference row = {
            .pair = *pair,
            .self.amounts = {pair->rows[BEFORE].self, pair->rows[AFTER].self},
        };

        if (row.self.amounts[BEFORE].samples || row.self.amounts[AFTER].samples)
            g_array_append_val(comparison->functions, row);
    }
}

static bool has_weight(const struct profile *profile)
{
    for (guint i = 0; i < profile->threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(profile->threads, i);

        for (guint j = 0; j < thread->samples->len; j++) {
            if (thread_sample(thread, j)->weight)
                return true;
        }
    }
    return false;
}

static bool check_comparable(const struct profile *before, const struct profile *after,
                             GError **error)
{
    if (!has_weight(before) || !has_weight(after))
        return fail(error, "the %s recording has no samples to compare",
                    has_weight(before) ? "second" : "first");

    if (!(before->weight_is_time && after->weight_is_time) &&
        strcmp(before->event, after->event) != 0)
        return fail(
            error,
            "cannot compare %s with %s: record both with one event, or choose it with --event",
            before->event, after->event);
    return true;
}

struct comparison *comparison_new(const struct profile *before, const struct profile *after,
                                  GError **error)
{
    if (!check_comparable(before, after, error))
        return NULL;

    struct summary *summaries[] = {summary_new(before, ORDER_BY_WEIGHT),
                                   summary_new(after, ORDER_BY_WEIGHT)};
    struct comparison *comparison = g_new0(struct comparison, 1);
    const struct amount *kernel = comparison->tiers[TIER_KERNEL].amounts;

    comparison->profiles[BEFORE] = before;
    comparison->profiles[AFTER] = after;
    comparison->functions = g_array_new(FALSE, FALSE, sizeof(struct function_difference));
    add_amounts(comparison, summaries);

    comparison->kernel_is_one_sided = !kernel[BEFORE].samples != !kernel[AFTER].samples;
    comparison->drift = measure_drift(comparison->functions);
    mark_trends(comparison);
    g_array_sort(comparison->functions, compare_functions);

    summary_free(summaries[AFTER]);
    summary_free(summaries[BEFORE]);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    g_array_unref(comparison->functions);
    g_free(comparison);
}
