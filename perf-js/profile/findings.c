#include "profile/findings.h"

#include "base/hash.h"
#include "base/text.h"
#include "profile/deopts.h"
#include "profile/symptoms.h"

#include <inttypes.h>
#include <math.h>

#define MAX_FINDINGS 10

/* Less than this is noise, or too little to be worth anyone's time. */
#define LEAST_SAMPLES 8
#define LEAST_TIME (25 * NANOSECONDS_PER_MILLISECOND)

/* A few are normal while a function's types settle. */
#define LEAST_COSTLY_DEOPTS 5
#define LEAST_DEOPTS 10
#define LEAST_DEOPT_PERCENTAGE 1

#define LEAST_COLLECTOR_PERCENTAGE 4
#define MOST_COLLECTOR_THREADS 8
#define LEAST_UNOPTIMIZED_PERCENTAGE 10
#define LEAST_UNOPTIMIZED_TIME (200 * NANOSECONDS_PER_MILLISECOND)

/* Findings about one line. */
static const struct line_rule {
    const char *kind;
    double least_percentage;
    uint64_t least_time;
    const char *explanation;
} line_rules[SYMPTOM_COUNT] = {
    [SYMPTOM_MEGAMORPHIC] = {"megamorphic", 3, LEAST_TIME,
                             "This property access sees too many object shapes or keys for the "
                             "engine to specialise it (it is megamorphic)."},
    [SYMPTOM_DICTIONARY] =
        {"dictionary", 3, LEAST_TIME,
         "This property access is on objects in dictionary mode, as after delete "
         "or with very many keys, so each one is a hash lookup."},
    [SYMPTOM_COLLECTION] = {"allocation", 1.5, LEAST_TIME,
                            "Allocations here triggered this much garbage collection."},
    [SYMPTOM_REGEXP] = {"regexp", 3, LEAST_TIME,
                        "A regular expression takes this long here, perhaps by backtracking."},
    [SYMPTOM_SYNCHRONOUS] = {"synchronous", 3, LEAST_TIME,
                             "Synchronous native work holds up the main thread's event loop here."},
    [SYMPTOM_COMPILING] = {"compilation", 10, 8 * LEAST_TIME,
                           "Code that is loaded or evaluated here takes this long to parse and "
                           "compile."},
};

struct search {
    const struct profile *profile;
    const struct summary *summary;
    GArray *findings;
};

static bool is_costly(const struct search *search, struct amount cost, double least_percentage,
                      uint64_t least_time)
{
    return cost.samples >= LEAST_SAMPLES &&
           (!search->profile->weight_is_time || cost.weight >= least_time) &&
           percentage(cost, search->summary->all) >= least_percentage;
}

static const char *with_detail(const char *sentence, const char *detail)
{
    if (!detail)
        return string_intern(sentence);

    g_autofree char *text =
        g_strdup_printf("%.*s: %s.", (int)strlen(sentence) - 1, sentence, detail);
    return string_intern(text);
}

/*
 * The collector's helper threads have no JavaScript to charge, so a line's bar for collection is
 * lowered to the part that lines were charged with. If that part is smaller than one
 * thread's, stacks lacked names, and the bar goes no lower.
 */
static struct line_rule rule_for_collection(const struct search *search, const GArray *rows)
{
    struct line_rule rule = line_rules[SYMPTOM_COLLECTION];
    struct amount all = search->summary->states[STATE_GC];
    uint64_t charged = 0;

    if (!is_costly(search, all, LEAST_COLLECTOR_PERCENTAGE, 0))
        return (struct line_rule){.least_percentage = INFINITY};

    for (guint i = 0; i < rows->len; i++) {
        const struct call_site_row *row = &g_array_index(rows, struct call_site_row, i);

        charged += row->symptom == SYMPTOM_COLLECTION ? row->amount.samples : 0;
    }

    double part = fmax((double)charged / (double)all.samples, 1.0 / MOST_COLLECTOR_THREADS);

    rule.least_percentage *= part;
    rule.least_time = (uint64_t)(part * (double)rule.least_time);
    return rule;
}

static void find_costly_lines(struct search *search)
{
    g_autoptr(GArray) rows = call_sites_of_symptoms(search->profile);
    struct line_rule rules[SYMPTOM_COUNT];

    memcpy(rules, line_rules, sizeof rules);
    rules[SYMPTOM_COLLECTION] = rule_for_collection(search, rows);

    for (guint i = 0; i < rows->len; i++) {
        const struct call_site_row *row = &g_array_index(rows, struct call_site_row, i);
        const struct line_rule *rule = &rules[row->symptom];

        if (row->function->is_runtime ||
            !is_costly(search, row->amount, rule->least_percentage, rule->least_time))
            continue;

        const char *callee = row->callee ? function_name(row->callee) : NULL;
        struct finding finding = {
            .kind = rule->kind,
            .cost = row->amount,
            .function = row->function,
            .url = row->url,
            .position = row->position,
            .explanation = with_detail(rule->explanation, row->reason ? row->reason : callee),
        };
        g_array_append_val(search->findings, finding);
    }
}

struct deopt_sum {
    uint64_t count;
    uint64_t most_in_one_isolate;
    const struct deopt_row *commonest;
};

static struct amount unoptimized_amount(const struct function_row *row)
{
    struct amount amount = {0};

    for (enum tier tier = 0; tier_runs_functions(tier); tier++) {
        if (tier_awaits_optimization(tier))
            amount_add(&amount, row->tiers[tier]);
    }
    return amount;
}

static void add_deopt_loop(struct search *search, const struct function_row *row,
                           const struct deopt_sum *sum)
{
    const struct milestone *deopt = sum->commonest->first;
    const struct frame *frame = profile_frame(search->profile, deopt->frame);
    g_autofree char *text = g_strdup_printf("It was deoptimised %" PRIu64 " times, %" PRIu64
                                            " of them here (%s), and ran this long "
                                            "unoptimised.",
                                            sum->count, sum->commonest->count, deopt->reason);
    struct finding finding = {
        .kind = "deopt-loop",
        .cost = unoptimized_amount(row),
        .function = row->function,
        .url = frame->position.line ? frame->url : row->function->url,
        .position = frame->position.line ? frame->position : row->function->position,
        .explanation = string_intern(text),
    };

    if (sum->most_in_one_isolate >= LEAST_DEOPTS ||
        is_costly(search, finding.cost, LEAST_DEOPT_PERCENTAGE, 0))
        g_array_append_val(search->findings, finding);
}

/* Time in native callees would be the same in any tier, so only the function's own counts. */
static void add_if_never_optimized(struct search *search, const struct function_row *row)
{
    struct finding finding = {
        .kind = "unoptimized",
        .cost = row->generated,
        .function = row->function,
        .url = row->function->url,
        .position = row->function->position,
        .explanation = string_intern("This hot function never ran in an optimising tier: it may be "
                                     "too large, or be created anew for each use."),
    };

    if (unoptimized_amount(row).samples == row->self.samples &&
        is_costly(search, row->generated, LEAST_UNOPTIMIZED_PERCENTAGE, LEAST_UNOPTIMIZED_TIME))
        g_array_append_val(search->findings, finding);
}

/* Each worker and process goes through the same few deoptimisations, which is no loop. */
static void count_per_isolate(const struct profile *profile, GHashTable *sums)
{
    g_autoptr(GHashTable) counts = number_table_new(NULL);

    for (guint i = 0; i < profile->milestones->len; i++) {
        const struct milestone *deopt = &g_array_index(profile->milestones, struct milestone, i);
        if (!deopt->deopt_kind || deopt_is_routine(deopt))
            continue;

        struct deopt_sum *sum =
            g_hash_table_lookup(sums, profile_function(profile, deopt->function));
        gpointer key = number_key(hash_add(hash_add(hash_add(0, deopt->function), deopt->pid),
                                           (uint32_t)deopt->context_index));
        uint64_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key)) + 1;

        g_hash_table_insert(counts, key, number_key(count));
        sum->most_in_one_isolate = MAX(sum->most_in_one_isolate, count);
    }
}

static void find_slow_functions(struct search *search)
{
    g_autoptr(GArray) deopts = deopt_rows(search->profile);
    g_autoptr(GHashTable) sums = number_table_new(g_free);

    for (guint i = 0; i < deopts->len; i++) {
        const struct deopt_row *row = &g_array_index(deopts, struct deopt_row, i);
        gpointer function = (gpointer)profile_function(search->profile, row->first->function);
        struct deopt_sum *sum = g_hash_table_lookup(sums, function);

        if (deopt_is_routine(row->first))
            continue;

        if (!sum) {
            sum = g_memdup2(&(struct deopt_sum){.commonest = row}, sizeof *sum);
            g_hash_table_insert(sums, function, sum);
        }
        sum->count += row->count;
    }
    count_per_isolate(search->profile, sums);

    for (guint i = 0; i < search->summary->functions->len; i++) {
        const struct function_row *row =
            &g_array_index(search->summary->functions, struct function_row, i);
        const struct deopt_sum *sum = g_hash_table_lookup(sums, row->function);

        if (row->function->is_runtime)
            continue;
        if (sum && sum->most_in_one_isolate >= LEAST_COSTLY_DEOPTS)
            add_deopt_loop(search, row, sum);
        else if (!sum)
            add_if_never_optimized(search, row);
    }
}

static int compare_findings(gconstpointer left, gconstpointer right)
{
    return compare_amounts(((const struct finding *)left)->cost,
                           ((const struct finding *)right)->cost,
                           &(enum summary_order){ORDER_BY_WEIGHT});
}

GArray *findings_of(const struct profile *profile, const struct summary *summary)
{
    struct search search = {profile, summary, g_array_new(FALSE, FALSE, sizeof(struct finding))};

    find_costly_lines(&search);
    find_slow_functions(&search);
    g_array_sort(search.findings, compare_findings);
    return g_array_set_size(search.findings, MIN(search.findings->len, MAX_FINDINGS));
}
