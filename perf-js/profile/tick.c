#include "profile/tick.h"

#include "base/compare.h"

struct sample_place {
    uint64_t time;
    uint32_t thread;
    uint32_t index;
};

static int compare_times(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct sample_place *)left)->time,
                   ((const struct sample_place *)right)->time);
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

        /* Past the engine's way out, code without a symbol is the engine's too. */
        if (callback && function->is_engine && function->activity == ACTIVITY_HOST)
            break;
        if (function->tier != TIER_KERNEL && !function->is_engine)
            callback = function;
    }
    return callback;
}

/* `frames` only grows, so the count is given. */
static uint32_t list_frames(const struct profile *profile, uint32_t stack, GArray *frames)
{
    uint32_t count = 0;

    for (; stack != TRIE_ROOT; stack = stack_parent(profile, stack)) {
        if (count == frames->len)
            g_array_set_size(frames, count + 1);
        g_array_index(frames, uint32_t, count++) = stack_frame(profile, stack);
    }
    return count;
}

static struct tick tick_of(const struct profile *profile, struct sample_place place, GArray *frames)
{
    const struct thread *thread = g_ptr_array_index(profile->threads, place.thread);
    struct tick tick = {
        .thread = thread,
        .sample = thread_sample(thread, place.index),
        .registers = &g_array_index(thread->registers, struct sample_registers, place.index),
    };
    enum tier top_tier = TIER_KERNEL;

    tick.frame_count = list_frames(profile, tick.sample->stack, frames);
    tick.frames = (const uint32_t *)frames->data;
    tick.verdict = verdict_of_stack(profile, tick.sample->stack);
    for (uint32_t i = 0; i < tick.frame_count && top_tier == TIER_KERNEL; i++)
        top_tier = profile_frame(profile, tick.frames[i])->tier;

    tick.top_frame_type = frame_type(top_tier, &tick.verdict);
    if (tick.verdict.state == STATE_EXTERNAL)
        tick.external_callback = external_callback(profile, tick.sample->stack);
    return tick;
}

void profile_visit_ticks(const struct profile *profile, tick_visitor *visit, void *context)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(struct sample_place));
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    for (guint i = 0; i < profile->threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(profile->threads, i);

        for (guint j = 0; j < thread->samples->len; j++)
            g_array_append_vals(places,
                                &(struct sample_place){thread_sample(thread, j)->time, i, j}, 1);
    }

    g_array_sort(places, compare_times);
    for (guint i = 0; i < places->len; i++) {
        struct tick tick = tick_of(profile, g_array_index(places, struct sample_place, i), frames);

        visit(context, &tick);
    }
}
