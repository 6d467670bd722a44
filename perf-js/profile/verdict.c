#include "profile/verdict.h"

/* What lies between the innermost frame and the first that is, or may be, JavaScript. */
struct descent {
    enum activity activity;
    bool saw_generated_code;
};

static const struct {
    enum tier native_tier;
    enum vm_state state;
} by_activity[] = {
    [ACTIVITY_NONE] = {TIER_NATIVE, STATE_JS},
    [ACTIVITY_GC] = {TIER_GC, STATE_GC},
    [ACTIVITY_COMPILER] = {TIER_COMPILER, STATE_COMPILER},
    [ACTIVITY_PARSER] = {TIER_COMPILER, STATE_PARSER},
    [ACTIVITY_HOST] = {TIER_HOST, STATE_EXTERNAL},
};

enum tier activity_tier(enum activity activity)
{
    return by_activity[activity].native_tier;
}

const char *vm_state_name(enum vm_state state)
{
    static const char *const names[STATE_COUNT] = {
        [STATE_JS] = "js",
        [STATE_GC] = "gc",
        [STATE_PARSER] = "parser",
        [STATE_COMPILER] = "compiler",
        [STATE_EXTERNAL] = "external",
        [STATE_OTHER] = "other",
    };

    return names[state];
}

/* Only the native frames on top, and the stub that called them, say what is going on now. */
static void descend_through(struct descent *descent, const struct function *function)
{
    bool may_change = descent->activity == ACTIVITY_NONE || descent->activity == ACTIVITY_HOST;

    if (!descent->saw_generated_code && may_change && function->activity != ACTIVITY_NONE)
        descent->activity = function->activity;
    if (function->kind == FUNCTION_NATIVE && function->role != ROLE_NATIVE)
        descent->saw_generated_code = true;
}

static struct descent descend(const struct profile *profile, uint32_t stack,
                              struct verdict *verdict)
{
    struct descent descent = {0};

    for (; stack != TRIE_ROOT; stack = stack_parent(profile, stack)) {
        uint32_t frame = stack_frame(profile, stack);
        const struct function *function =
            profile_function(profile, profile_frame(profile, frame)->function);

        if (function->kind == FUNCTION_JS || frame == LABEL_INTERPRETED ||
            frame == LABEL_CALLER_LOST) {
            verdict->charged_frame = function->kind == FUNCTION_JS ? frame : NO_FRAME;
            verdict->charged_stack = stack;
            verdict->is_caller_lost = frame == LABEL_CALLER_LOST;
            descent.saw_generated_code = true;
            break;
        }

        /* Code without a name may be the function that is responsible. */
        if (frame == LABEL_UNKNOWN) {
            verdict->charged_stack = stack;
            break;
        }

        descend_through(&descent, function);
    }

    return descent;
}

struct verdict verdict_of_stack(const struct profile *profile, uint32_t stack)
{
    uint32_t innermost = stack == TRIE_ROOT ? LABEL_UNKNOWN : stack_frame(profile, stack);
    struct verdict verdict = {
        .tier = profile_frame(profile, innermost)->tier,
        .charged_frame = NO_FRAME,
        .is_unresolved = innermost == LABEL_UNKNOWN,
    };
    struct descent descent = descend(profile, stack, &verdict);
    bool is_engine_work = descent.activity != ACTIVITY_NONE && descent.activity != ACTIVITY_HOST;

    if (!is_engine_work && !descent.saw_generated_code) {
        verdict.state = STATE_OTHER;
        return verdict;
    }

    verdict.state = by_activity[descent.activity].state;
    if (verdict.tier == TIER_NATIVE)
        verdict.tier = activity_tier(descent.activity);
    return verdict;
}
