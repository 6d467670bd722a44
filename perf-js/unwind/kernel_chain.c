/*
 * Code that has not built a frame leaves the frame pointer at its caller's frame, so the kernel's
 * next entry is the caller's caller. Wherever the missing frame may be JavaScript, the chain says
 * so, lest the sample be charged to the wrong function. Only the entries down to the first
 * JavaScript frame need such care.
 */
#include "unwind/kernel_chain.h"

static size_t entry_count(struct bytes recorded)
{
    return recorded.size / sizeof(uint64_t);
}

static bool has_frame(const struct step *step)
{
    return step_rule(step).kind == FRAME_BUILT;
}

/* A handler without a frame hides the interpreted frame, which its registers can stand in for. */
static void add_hidden_interpreted_frame(struct walk *walk, const struct step *handler)
{
    bool is_frameless = step_rule(handler).kind != FRAME_UNKNOWN;
    uint64_t bytecode =
        is_frameless ? walk_find_bytecode(walk, handler, NULL, 0) : BYTECODE_ADDRESS_UNKNOWN;

    chain_add(walk->chain, bytecode ? bytecode + 1 : CHAIN_CALLER_LOST);
}

static void add_innermost_trampoline(struct walk *walk, const struct step *trampoline)
{
    chain_add(walk->chain, trampoline->address);

    if (!has_frame(trampoline))
        chain_add(walk->chain, CHAIN_CALLER_LOST);
    else if (!trampoline->info->has_function)
        chain_add(walk->chain, CHAIN_INTERPRETED);
}

/* Copies the entries down to the first JavaScript frame, and gives the index of the next. */
static size_t repair_top(struct walk *walk, struct bytes recorded)
{
    struct step step = walk_step(walk, bytes_u64(recorded, 0), true);

    if (step_has_role(&step, ROLE_TRAMPOLINE)) {
        add_innermost_trampoline(walk, &step);
        return 1;
    }

    for (size_t next = 1; next <= entry_count(recorded); next++) {
        struct step outer = {0};

        if (next < entry_count(recorded))
            outer = walk_step(walk, bytes_u64(recorded, next), false);
        chain_add(walk->chain, step.address);

        if (may_hide_function(&step, &outer) && !has_frame(&step)) {
            if (step_has_role(&step, ROLE_HANDLER))
                add_hidden_interpreted_frame(walk, &step);
            else
                chain_add(walk->chain, CHAIN_CALLER_LOST);
            return next;
        }

        if (step_has_role(&step, ROLE_HANDLER) && step_has_role(&outer, ROLE_TRAMPOLINE)) {
            uint64_t bytecode = walk_find_bytecode(walk, &step, &outer, 0);

            chain_add(walk->chain, bytecode ? bytecode + 1 : outer.address);
            return next + 1;
        }

        if (step_has_role(&step, ROLE_FUNCTION) || step_has_role(&step, ROLE_TRAMPOLINE))
            return next;
        step = outer;
    }

    return entry_count(recorded);
}

/* Where code uses the frame pointer for data, the walk goes on through whatever is there. */
static struct bytes without_debris(const struct walk *walk, struct bytes recorded)
{
    size_t count = entry_count(recorded);

    while (count > 1 && !walk_step(walk, bytes_u64(recorded, count - 1), false).site)
        count--;
    return bytes_slice(recorded, 0, count * sizeof(uint64_t));
}

/* Every thread starts in native code, which the walk must have reached from somewhere else. */
static bool reaches_root(const struct walk *walk, struct bytes recorded)
{
    size_t count = entry_count(recorded);
    struct step last = walk_step(walk, bytes_u64(recorded, count - 1), false);

    return count > 1 && step_has_role(&last, ROLE_NATIVE);
}

void kernel_chain_repair(struct walk *walk, const struct sample_event *sample)
{
    struct bytes recorded = sample->user_chain;

    if (!entry_count(recorded)) {
        if (sample->in_kernel)
            return;
        recorded = (struct bytes){(const uint8_t *)&sample->ip, sizeof sample->ip};
    }

    if (!sample->chain_is_cut)
        recorded = without_debris(walk, recorded);
    chain_add_recorded(walk->chain, recorded, repair_top(walk, recorded));

    if (sample->has_user_chain && (sample->chain_is_cut || !reaches_root(walk, recorded)))
        chain_add(walk->chain, CHAIN_TRUNCATED);
}
