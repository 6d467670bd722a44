/*
 * Each frame is left by its rule: from call-frame information in native code, and from the
 * instructions in generated code. Only the instruction, stack and frame pointers are followed.
 *
 * Where no rule holds, the frame pointer still leads to an outer frame, but perhaps not to the
 * nearest, and the chain then says so.
 */
#include "unwind/stack_walk.h"

#include "base/x86_64.h"
#include "unwind/frame_rules.h"

/* Engines start each piece of code at a multiple of this. */
#define CODE_ALIGNMENT 16

struct cursor {
    struct step step;
    uint64_t sp;
    uint64_t fp;
};

static bool read_word(const struct walk *walk, uint64_t base, int64_t offset, uint64_t *value)
{
    return thread_state_word(&walk->state, base + (uint64_t)offset, value);
}

/* No call precedes a continuation, so its address is that of an instruction about to run. */
static struct step step_at_return(const struct walk *walk, uint64_t address)
{
    if (address % CODE_ALIGNMENT == 0) {
        struct step start = walk_step(walk, address, true);

        if (start.site && start.site->offset == 0 && start.info->is_continuation)
            return start;
    }
    return walk_step(walk, address, false);
}

static bool return_to(const struct walk *walk, uint64_t address, uint64_t sp, uint64_t fp,
                      struct cursor *caller)
{
    *caller = (struct cursor){step_at_return(walk, address), sp, fp};
    return true;
}

static bool leave_built_frame(const struct walk *walk, const struct cursor *frame,
                              struct cursor *caller)
{
    uint64_t address = 0;
    uint64_t fp = 0;

    return frame->fp >= frame->sp && read_word(walk, frame->fp, FRAME_RETURN_OFFSET, &address) &&
           read_word(walk, frame->fp, FRAME_CALLER_FP_OFFSET, &fp) &&
           return_to(walk, address, frame->fp + FRAME_CALLER_SP_OFFSET, fp, caller);
}

static bool leave_by_stack(const struct walk *walk, const struct cursor *frame,
                           struct frame_rule rule, struct cursor *caller)
{
    uint64_t address = 0;
    uint64_t fp = frame->fp;

    /* Call-frame information goes on naming the slot after an epilogue has popped it. */
    if (rule.frame_pointer_offset >= 0 &&
        !read_word(walk, frame->sp, rule.frame_pointer_offset, &fp))
        return false;

    return rule.return_offset >= 0 && read_word(walk, frame->sp, rule.return_offset, &address) &&
           return_to(walk, address, frame->sp + (uint64_t)rule.return_offset + WORD_SIZE, fp,
                     caller);
}

static bool leave_by_register(const struct walk *walk, const struct cursor *frame,
                              struct frame_rule rule, struct cursor *caller)
{
    uint64_t address = 0;

    return frame->step.is_innermost && frame->sp == walk->state.stack_address &&
           thread_state_register(&walk->state, rule.return_register, &address) &&
           return_to(walk, address, frame->sp, frame->fp, caller);
}

static bool leave_signal_frame(const struct walk *walk, const struct cursor *frame,
                               struct cursor *caller)
{
    uint64_t address = 0;

    if (!read_word(walk, frame->sp, SIGNAL_CONTEXT_IP_OFFSET, &address) ||
        !read_word(walk, frame->sp, SIGNAL_CONTEXT_SP_OFFSET, &caller->sp) ||
        !read_word(walk, frame->sp, SIGNAL_CONTEXT_FP_OFFSET, &caller->fp) ||
        caller->sp <= frame->sp)
        return false;

    caller->step = walk_step(walk, address, true);
    return true;
}

/* A rule from instructions can be wrong, where code plays with its return address. */
static bool is_return_address(const struct step *step)
{
    if (!step->site || step->site->code->origin == CODE_BYTECODE)
        return false;

    struct bytes instructions = step->site->code->instructions;
    return !instructions.size || step_has_role(step, ROLE_TRAMPOLINE) ||
           step->info->is_continuation ||
           code_follows_call(instructions, (size_t)step->site->offset + 1);
}

enum outcome {
    FOUND_CALLER,
    FOUND_ROOT,
    RAN_OUT, /* of stack */
    NO_RULE,
};

static enum outcome leave_by_rule(const struct walk *walk, const struct cursor *frame,
                                  struct cursor *caller)
{
    struct frame_rule rule = step_rule(&frame->step);
    bool is_native = step_has_role(&frame->step, ROLE_NATIVE);

    switch (rule.kind) {
    case FRAME_OUTERMOST:
        return FOUND_ROOT;
    case FRAME_BUILT:
        return leave_built_frame(walk, frame, caller) ? FOUND_CALLER : RAN_OUT;
    case FRAME_SIGNAL:
        return leave_signal_frame(walk, frame, caller) ? FOUND_CALLER : RAN_OUT;
    case FRAME_ON_STACK:
        if (!leave_by_stack(walk, frame, rule, caller))
            return is_native ? RAN_OUT : NO_RULE;
        return is_native || is_return_address(&caller->step) ? FOUND_CALLER : NO_RULE;
    case FRAME_IN_REGISTER:
        return leave_by_register(walk, frame, rule, caller) && is_return_address(&caller->step)
                   ? FOUND_CALLER
                   : NO_RULE;
    default:
        return NO_RULE;
    }
}

static uint64_t find_frame_owner(const struct walk *walk, const struct cursor *frame)
{
    const struct code_info *info = frame->step.info;
    struct interpreted_frame borrowed = {
        .image = walk->image,
        .state = &walk->state,
        .frame_pointer = frame->fp,
    };

    if (!info || !info->borrows_frame || !info->engine->find_frame_owner)
        return 0;
    return info->engine->find_frame_owner(&borrowed, frame->step.site->code);
}

static enum outcome leave_frame(struct walk *walk, const struct cursor *frame,
                                struct cursor *caller)
{
    enum outcome outcome = leave_by_rule(walk, frame, caller);

    if (outcome != NO_RULE)
        return outcome;
    if (!leave_built_frame(walk, frame, caller))
        return RAN_OUT;

    uint64_t owner = find_frame_owner(walk, frame);
    if (owner)
        chain_add(walk->chain, owner + 1);
    else if (may_hide_function(&frame->step, &caller->step))
        chain_add(walk->chain, CHAIN_CALLER_LOST);
    return FOUND_CALLER;
}

static void add_address(struct walk *walk, const struct step *step)
{
    /* A continuation, or the instruction that a signal interrupted, must read as a return address.
     */
    bool is_interrupted = step->is_innermost && walk->chain->count;

    /* A word that points at no code is the program's data, which must not be kept. */
    if (!step->site && walk->chain->count &&
        !address_map_is_executable(image_addresses(walk->image), step->address))
        chain_add(walk->chain, CHAIN_UNKNOWN);
    else
        chain_add(walk->chain, step->address + (is_interrupted ? 1 : 0));
}

static void add_innermost_trampoline(struct walk *walk, const struct cursor *frame)
{
    add_address(walk, &frame->step);

    /* Until the frame is whole, this is the cost of the call, like the builtins before it. */
    if (frame->step.info->has_function || step_rule(&frame->step).kind != FRAME_BUILT)
        return;

    uint64_t bytecode = walk_find_bytecode(walk, NULL, &frame->step, frame->fp);
    if (bytecode != BYTECODE_ADDRESS_UNKNOWN && bytecode != BYTECODE_ADDRESS_NO_FRAME)
        chain_add(walk->chain, bytecode + 1);
}

static void add_interpreted_frame(struct walk *walk, const struct cursor *frame,
                                  const struct step *callee)
{
    const struct step *handler = step_has_role(callee, ROLE_HANDLER) ? callee : NULL;
    uint64_t bytecode = walk_find_bytecode(walk, handler, &frame->step, frame->fp);

    if (bytecode == BYTECODE_ADDRESS_UNKNOWN)
        add_address(walk, &frame->step);
    else if (bytecode != BYTECODE_ADDRESS_NO_FRAME)
        chain_add(walk->chain, bytecode + 1);
}

static void add_frame(struct walk *walk, const struct cursor *frame, const struct step *callee)
{
    if (!step_has_role(&frame->step, ROLE_TRAMPOLINE))
        add_address(walk, &frame->step);
    else if (frame->step.is_innermost)
        add_innermost_trampoline(walk, frame);
    else
        add_interpreted_frame(walk, frame, callee);
}

/* What follows the last known code was read through a frame pointer that may have been none. */
static void end_truncated(struct walk *walk, size_t trusted_count)
{
    walk->chain->count = MAX(trusted_count, 1);
    chain_add(walk->chain, CHAIN_TRUNCATED);
}

/* In a stripped binary, nothing else marks the entry point. */
static bool is_called_by_entry_point(const struct step *step)
{
    return step_has_role(step, ROLE_NATIVE) && step->info->name &&
           g_str_has_prefix(step->info->name, "__libc_start_main");
}

bool stack_walk(struct walk *walk)
{
    struct cursor frame = {0};
    struct step callee = {0};
    uint64_t ip = 0;
    size_t trusted_count = 0;

    if (!walk->state.stack.size || !thread_state_register(&walk->state, REGISTER_IP, &ip) ||
        !thread_state_register(&walk->state, REGISTER_SP, &frame.sp) ||
        !thread_state_register(&walk->state, REGISTER_FP, &frame.fp))
        return false;

    walk->state.stack_address = frame.sp;
    frame.step = walk_step(walk, ip, true);

    /* Every step but the first moves up the stack, so this ends. */
    for (;;) {
        struct cursor caller;

        add_frame(walk, &frame, &callee);
        if (frame.step.site)
            trusted_count = walk->chain->count;

        enum outcome outcome = leave_frame(walk, &frame, &caller);
        if (outcome == FOUND_ROOT || (outcome == RAN_OUT && is_called_by_entry_point(&callee)))
            return true;
        if (outcome == RAN_OUT) {
            end_truncated(walk, trusted_count);
            return true;
        }

        callee = frame.step;
        frame = caller;
    }
}
