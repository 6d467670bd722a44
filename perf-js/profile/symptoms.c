#include "profile/symptoms.h"

/* Any server spends much time in short native calls. One that spans this many samples is long. */
#define LONG_CALL_SAMPLES 10

static bool is_same_native_call(const struct profile *profile, const struct thread *thread,
                                size_t index, uint32_t charged_stack)
{
    struct verdict verdict = verdict_of_stack(profile, thread_sample(thread, index)->stack);

    return verdict.state == STATE_EXTERNAL && verdict.charged_stack == charged_stack;
}

static bool is_in_long_call(const struct profile *profile, const struct thread *thread,
                            size_t index, uint32_t charged_stack)
{
    size_t first = index;
    size_t last = index;

    while (last - first + 1 < LONG_CALL_SAMPLES && first > 0 &&
           is_same_native_call(profile, thread, first - 1, charged_stack))
        first--;
    while (last - first + 1 < LONG_CALL_SAMPLES && last + 1 < thread->samples->len &&
           is_same_native_call(profile, thread, last + 1, charged_stack))
        last++;
    return last - first + 1 == LONG_CALL_SAMPLES;
}

/* The runtime has an asynchronous form of these, or they are heavy by nature. */
static bool is_avoidable_call(const struct function *callee)
{
    return callee && (g_str_has_suffix(callee->name, "Sync") || strstr(callee->url, "crypto") ||
                      strstr(callee->url, "zlib"));
}

/* The outermost helper under the charged frame that says what the frame is doing. */
static const struct function *telling_helper(const struct profile *profile, uint32_t stack,
                                             uint32_t charged_stack)
{
    const struct function *helper = NULL;

    for (; stack != charged_stack; stack = stack_parent(profile, stack)) {
        const struct function *function = stack_function(profile, stack);

        if (function->trait != TRAIT_NONE)
            helper = function;
    }
    return helper;
}

static void classify_by_helper(const struct profile *profile, const struct function *helper,
                               uint32_t charged_frame, struct call_site_row *row)
{
    bool is_optimized = !tier_awaits_optimization(profile_frame(profile, charged_frame)->tier);

    if (helper->trait == TRAIT_REGEXP) {
        row->symptom = SYMPTOM_REGEXP;
        row->reason = helper->tier == TIER_REGEXP ? helper->name : NULL;
        return;
    }

    /* An access inside the runtime is not for the program's author to change. */
    if (row->callee)
        return;

    if (helper->trait == TRAIT_MEGAMORPHIC)
        row->symptom = SYMPTOM_MEGAMORPHIC;
    else if (helper->trait == TRAIT_DICTIONARY || is_optimized)
        row->symptom = SYMPTOM_DICTIONARY;
}

static bool classify(const struct profile *profile, const struct thread *thread, size_t index,
                     struct call_site_row *row)
{
    uint32_t stack = thread_sample(thread, index)->stack;
    struct verdict verdict = verdict_of_stack(profile, stack);

    if (verdict.charged_frame == NO_FRAME)
        return false;

    const struct function *helper = telling_helper(profile, stack, verdict.charged_stack);

    if (verdict.state == STATE_GC)
        row->symptom = SYMPTOM_COLLECTION;
    else if (verdict.state == STATE_PARSER || verdict.state == STATE_COMPILER)
        row->symptom = SYMPTOM_COMPILING;
    else if (verdict.state == STATE_EXTERNAL && thread->context_index == 0 &&
             (is_avoidable_call(row->callee) ||
              is_in_long_call(profile, thread, index, verdict.charged_stack)))
        row->symptom = SYMPTOM_SYNCHRONOUS;
    else if (helper && verdict.state == STATE_JS)
        classify_by_helper(profile, helper, verdict.charged_frame, row);

    return row->symptom != SYMPTOM_NONE;
}

GArray *call_sites_of_symptoms(const struct profile *profile)
{
    g_autoptr(GArray) rows = call_sites_of_samples(profile, classify, ORDER_BY_WEIGHT);

    /* One line is one cause, and the tiers disagree on its column. */
    return call_sites_merge_columns(rows);
}
