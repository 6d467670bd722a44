#include "profile/tick.h"

#include "base/compare.h"

struct sample_place {
    const struct thread *thread;
    guint index;
};

static int compare_times(gconstpointer left_place, gconstpointer right_place)
{
    const struct sample_place *left = left_place;
    const struct sample_place *right = right_place;

    return COMPARE(thread_sample(left->thread, left->index)->time,
                   thread_sample(right->thread, right->index)->time);
}

static const char *frame_type(enum tier tier, const struct verdict *verdict)
{
    if (tier == TIER_WASM)
        return "wasm";
    if (tier_interprets(tier))
        return "interpreted";
    if (tier_runs_functions(tier))
        return tier_awaits_optimization(tier) ? "baseline" : "optimized";
    if (tier == TIER_REGEXP)
        return "regexp";
    if (tier == TIER_BUILTIN || tier == TIER_JIT)
        return "builtin";
    if (tier == TIER_UNKNOWN)
        return "unknown";
    return verdict->charged_stack ? "exit" : "native";
}

/* The outermost of the runtime's own native functions under the JavaScript. */
static const struct function *external_callback(const struct profile *profile, uint32_t stack)
{
    const struct function *callback = NULL;

    for (; stack != TRIE_ROOT; stack = stack_parent(profile, stack)) {
        const struct function *function = stack_function(profile, stack);

        if (function->kind != FUNCTION_NATIVE || function->role != ROLE_NATIVE)
            break;
        if (function->tier != TIER_KERNEL && !function->is_engine)
            callback = function;
    }
    return callback;
}

static struct tick tick_of(const struct profile *profile, struct sample_place place)
{
    struct tick tick = {
        .thread = place.thread,
        .sample = thread_sample(place.thread, place.index),
        .registers = &g_array_index(place.thread->registers, struct sample_registers, place.index),
    };
    enum tier top_tier = TIER_KERNEL;

    tick.verdict = verdict_of_stack(profile, tick.sample->stack);
    for (uint32_t stack = tick.sample->stack; stack != TRIE_ROOT;
         stack = stack_parent(profile, stack)) {
        if (top_tier == TIER_KERNEL)
            top_tier = profile_frame(profile, stack_frame(profile, stack))->tier;
        tick.frame_count++;
    }

    tick.top_frame_type = frame_type(top_tier, &tick.verdict);
    if (tick.verdict.state == STATE_EXTERNAL)
        tick.external_callback = external_callback(profile, tick.sample->stack);
    return tick;
}

void profile_visit_ticks(const struct profile *profile, tick_visitor *visit, void *context)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(struct sample_place));

    for (guint i = 0; i < profile->threads->len; i++) {
        struct sample_place place = {.thread = g_ptr_array_index(profile->threads, i)};

        for (; place.index < place.thread->samples->len; place.index++)
            g_array_append_val(places, place);
    }

    g_array_sort(places, compare_times);
    for (guint i = 0; i < places->len; i++) {
        struct tick tick = tick_of(profile, g_array_index(places, struct sample_place, i));

        visit(context, &tick);
    }
}
