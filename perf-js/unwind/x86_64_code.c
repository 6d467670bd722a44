/*
 * Frame rules for generated code, from its instructions.
 *
 * Code must find its own return address in the end, so we run it forwards on symbols, down both
 * sides of branches, until it shows its hand: it takes a frame down, builds one, returns or jumps
 * to other code. Where no path does (all end in a throw, say), we run from the entry to the
 * instruction instead. Most JIT code builds its frame first thing and keeps it until a short
 * epilogue, so there a few instructions are enough.
 */
#include "base/text.h"
#include "base/x86_64.h"
#include "unwind/frame_rules.h"
#include "unwind/x86_64_emulator.h"

#include <glib.h>

/* Limits, in instructions. */
#define MAX_PROLOGUE_LENGTH 24
#define MAX_EPILOGUE_LENGTH 20
#define MAX_SEARCH_LENGTH 4000

#define MAX_PENDING_PATHS 128
#define VISITED_CAPACITY 4096 /* above MAX_SEARCH_LENGTH, so the table never fills */

#define PUSH_FP "\x55"
#define MOVE_SP_TO_FP "\x48\x89\xe5"
#define RETURN "\xc3"

#define TRAP_OPCODE 0xcc
#define MIN_CALL_SIZE 2
#define MAX_CALL_SIZE 8

static const struct frame_rule unknown = {.kind = FRAME_UNKNOWN};
static const struct frame_rule built = {.kind = FRAME_BUILT};

/* Paths that wait to be followed. One that does not fit is dropped, which only loses evidence. */
struct paths {
    struct emulator emulators[MAX_PENDING_PATHS];
    size_t count;
};

struct search {
    struct bytes code;
    struct paths branches;
    struct paths after_calls;
    bool passed_call;
    bool is_fragment;                   /* so a jump may stay in the function, wherever it leads */
    uint32_t visited[VISITED_CAPACITY]; /* a hash set of jump targets, each plus 1 */
};

static void search_start(struct search *search, struct bytes code)
{
    search->code = code;
    search->branches.count = 0;
    search->after_calls.count = 0;
    search->passed_call = false;
    memset(search->visited, 0, sizeof search->visited);
}

static bool visit(struct search *search, size_t offset)
{
    uint32_t key = (uint32_t)offset + 1;
    size_t i = key % VISITED_CAPACITY;

    for (; search->visited[i]; i = (i + 1) % VISITED_CAPACITY) {
        if (search->visited[i] == key)
            return false;
    }

    search->visited[i] = key;
    return true;
}

static void postpone(struct search *search, struct paths *paths, const struct emulator *emulator,
                     size_t offset)
{
    if (offset >= search->code.size || paths->count == MAX_PENDING_PATHS || !visit(search, offset))
        return;

    paths->emulators[paths->count] = *emulator;
    paths->emulators[paths->count++].offset = offset;
}

/* A call may never return, and be followed by unrelated code, so those paths come last. */
static bool resume(struct search *search, struct emulator *emulator)
{
    struct paths *paths = search->branches.count ? &search->branches : &search->after_calls;

    if (!paths->count)
        return false;

    search->passed_call |= paths == &search->after_calls;
    *emulator = paths->emulators[--paths->count];
    return true;
}

/* Moves on after a step. False when no path is left. */
static bool follow(struct search *search, struct emulator *emulator, enum effect effect,
                   size_t target)
{
    switch (effect) {
    case EFFECT_NEXT:
    case EFFECT_ENTER_FRAME:
    case EFFECT_LEAVE_FRAME:
        return true;
    case EFFECT_BRANCH:
        postpone(search, &search->branches, emulator, target);
        return true;
    case EFFECT_JUMP:
        if (target < search->code.size && visit(search, target)) {
            emulator->offset = target;
            return true;
        }
        break;
    case EFFECT_CALL:
        postpone(search, &search->after_calls, emulator, emulator->offset);
        break;
    default:
        break;
    }
    return resume(search, emulator);
}

static struct frame_rule on_stack(int32_t return_offset)
{
    return (struct frame_rule){
        .kind = FRAME_ON_STACK,
        .return_offset = return_offset,
        .frame_pointer_offset = FRAME_POINTER_UNTOUCHED,
    };
}

static struct frame_rule in_register(int number)
{
    return (struct frame_rule){
        .kind = FRAME_IN_REGISTER,
        .return_register = emulator_register_to_perf(number),
        .frame_pointer_offset = FRAME_POINTER_UNTOUCHED,
    };
}

/* The rule where a run started, given what later served as return address and caller's fp. */
static struct frame_rule rule_from_origins(struct value return_address, struct value caller_fp)
{
    bool fp_untouched = caller_fp.kind == VALUE_REGISTER && caller_fp.number == EMULATOR_FP;

    if (return_address.kind == VALUE_SLOT && (fp_untouched || caller_fp.kind == VALUE_SLOT)) {
        struct frame_rule rule = on_stack(return_address.number);

        if (!fp_untouched)
            rule.frame_pointer_offset = caller_fp.number;
        return rule;
    }

    if (!fp_untouched)
        return unknown;
    if (return_address.kind == VALUE_REGISTER)
        return in_register(return_address.number);
    return (struct frame_rule){FRAME_ABSENT, .frame_pointer_offset = FRAME_POINTER_UNTOUCHED};
}

static bool leaves_code(struct bytes code, enum effect effect, size_t target)
{
    return effect == EFFECT_RETURN || effect == EFFECT_INDIRECT_JUMP ||
           ((effect == EFFECT_JUMP || effect == EFFECT_BRANCH) && target >= code.size);
}

/* What a step proves about the place where its run started. */
static struct frame_rule evidence(const struct emulator *emulator, struct bytes code,
                                  enum effect effect, size_t target)
{
    if (effect == EFFECT_LEAVE_FRAME)
        return built;
    if (effect == EFFECT_ENTER_FRAME) {
        return rule_from_origins(emulator_stack_word(emulator, FRAME_RETURN_OFFSET),
                                 emulator_stack_word(emulator, FRAME_CALLER_FP_OFFSET));
    }
    if (leaves_code(code, effect, target))
        return rule_from_origins(emulator_stack_word(emulator, 0),
                                 emulator->registers[EMULATOR_FP]);
    return unknown;
}

struct finding {
    struct frame_rule rule;
    bool needs_entry; /* a run from the entry may know better */
};

static struct finding judge(const struct search *search, const struct emulator *emulator,
                            struct frame_rule rule)
{
    /* The call may have been one that never returns, from a frame that is never taken down. */
    if (rule.kind != FRAME_BUILT && search->passed_call)
        return (struct finding){unknown, .needs_entry = true};

    /* The return address may still have been in its first place when we lost track of sp. */
    bool lost_track = rule.kind == FRAME_ABSENT && emulator->registers[EMULATOR_SP].base != 0;
    return (struct finding){rule, .needs_entry = lost_track};
}

static struct finding search_forwards(struct search *search, struct bytes code, size_t offset)
{
    struct emulator emulator;

    search_start(search, code);
    emulator_start(&emulator, offset);

    for (int length = 0; length < MAX_SEARCH_LENGTH; length++) {
        size_t target = 0;
        enum effect effect = emulator_step(&emulator, code, &target);
        struct frame_rule rule = evidence(&emulator, code, effect, target);

        bool is_inconclusive = search->is_fragment && effect != EFFECT_RETURN &&
                               leaves_code(code, effect, target) &&
                               rule.frame_pointer_offset == FRAME_POINTER_UNTOUCHED;

        if (rule.kind != FRAME_UNKNOWN && !is_inconclusive)
            return judge(search, &emulator, rule);
        if (!follow(search, &emulator, effect == EFFECT_ENTER_FRAME ? EFFECT_STOP : effect, target))
            break;
    }
    return (struct finding){unknown, .needs_entry = true};
}

/* The rule for the state of a emulator that has run from the entry. */
static struct frame_rule rule_from_state(const struct emulator *emulator)
{
    const struct value return_address = {.kind = VALUE_SLOT, .number = 0};
    struct value fp = emulator->registers[EMULATOR_FP];
    struct value sp = emulator->registers[EMULATOR_SP];

    if (fp.kind == VALUE_ADDRESS)
        return built;
    if (fp.kind != VALUE_REGISTER || fp.number != EMULATOR_FP)
        return unknown;

    if (values_equal(emulator_stack_word(emulator, 0), return_address))
        return on_stack(0);
    if (sp.base == 0 && sp.number < 0 &&
        values_equal(emulator_stack_word(emulator, -sp.number), return_address))
        return on_stack(-sp.number);
    return unknown;
}

static struct frame_rule search_from_entry(struct search *search, struct bytes code, size_t offset)
{
    struct emulator emulator;

    search_start(search, code);
    emulator_start(&emulator, 0);

    for (int length = 0; length < MAX_SEARCH_LENGTH; length++) {
        if (emulator.offset == offset)
            return rule_from_state(&emulator);

        size_t target = 0;
        enum effect effect = emulator_step(&emulator, code, &target);

        if (!follow(search, &emulator, effect, target))
            break;
    }
    return unknown;
}

enum prologue_kind {
    PROLOGUE_NONE,      /* the code has no frame, or only on some paths */
    PROLOGUE_INLINE,    /* it starts by building its frame */
    PROLOGUE_ELSEWHERE, /* it has a frame that other code built */
};

struct prologue {
    enum prologue_kind kind;
    bool holds_offset;
};

static bool is_trap(struct bytes code, size_t offset)
{
    struct reader reader = reader_at(code, offset);

    return reader_u8(&reader) == TRAP_OPCODE;
}

/* Whether `emulator` is at a jump to other code that is followed by `next`. */
static bool is_exit_before(struct emulator emulator, struct bytes code, size_t next)
{
    size_t target = 0;

    return emulator_step(&emulator, code, &target) == EFFECT_JUMP && target >= code.size &&
           emulator.offset == next;
}

/*
 * Reads the code that always runs first, apart from exits to other code.
 *
 * Sparkplug and Liftoff code call a builtin that builds their frame. Code for on-stack replacement
 * takes over a frame, and starts with a trap or a call that aborts. Other code makes calls only
 * once it has a frame or has saved registers.
 */
static struct prologue read_prologue(struct bytes code, size_t offset)
{
    struct prologue prologue = {.kind = PROLOGUE_NONE};
    struct emulator emulator;

    if (is_trap(code, 0))
        return (struct prologue){PROLOGUE_ELSEWHERE, .holds_offset = offset == 0};

    emulator_start(&emulator, 0);
    for (int length = 0; length < MAX_PROLOGUE_LENGTH; length++) {
        size_t target = 0;

        prologue.holds_offset |= emulator.offset == offset;
        enum effect effect = emulator_step(&emulator, code, &target);

        if (effect == EFFECT_NEXT || (effect == EFFECT_BRANCH && target >= code.size))
            continue;
        if (effect == EFFECT_JUMP ||
            (effect == EFFECT_BRANCH && is_exit_before(emulator, code, target))) {
            prologue.holds_offset |= effect == EFFECT_BRANCH && emulator.offset == offset;
            emulator.offset = target;
            continue;
        }

        if (effect == EFFECT_ENTER_FRAME)
            prologue.kind = PROLOGUE_INLINE;
        else if (effect == EFFECT_CALL && !emulator.store_count)
            prologue.kind = PROLOGUE_ELSEWHERE;
        break;
    }
    return prologue;
}

/* Whether code that starts with a frame may have taken it down: it leaves soon, with no call. */
static bool may_be_in_epilogue(struct bytes code, size_t offset, enum prologue_kind prologue)
{
    struct emulator emulator;

    emulator_start(&emulator, offset);
    for (int length = 0; length < MAX_EPILOGUE_LENGTH; length++) {
        size_t target = 0;
        enum effect effect = emulator_step(&emulator, code, &target);

        /* Sparkplug code jumps to a builtin that takes its frame down. */
        if (leaves_code(code, effect, target))
            return effect == EFFECT_RETURN || prologue == PROLOGUE_INLINE;

        /* An assertion branches over a trap. */
        if (effect == EFFECT_JUMP || (effect == EFFECT_BRANCH && is_trap(code, emulator.offset)))
            emulator.offset = target;
        else if (effect != EFFECT_NEXT && effect != EFFECT_BRANCH)
            return effect == EFFECT_STOP && !is_trap(code, offset);
    }
    return false;
}

static bool has_bytes(struct bytes code, size_t offset, const char *instructions)
{
    struct bytes rest = bytes_slice(code, offset, strlen(instructions));

    return text_take_prefix(&rest, instructions);
}

struct frame_rule frame_rule_from_code(struct bytes code, size_t offset)
{
    if (!code.size || offset > code.size)
        return unknown;

    struct prologue prologue = read_prologue(code, offset);
    struct search search;

    search.is_fragment = false;

    /* JavaScriptCore's thunks save the frame pointer, and pop it, without building a frame. */
    if (prologue.kind == PROLOGUE_NONE && has_bytes(code, 0, PUSH_FP))
        return search_from_entry(&search, code, offset);

    if (prologue.kind == PROLOGUE_ELSEWHERE && prologue.holds_offset)
        return search_from_entry(&search, code, offset);
    if (prologue.kind != PROLOGUE_NONE && !prologue.holds_offset &&
        !may_be_in_epilogue(code, offset, prologue.kind))
        return built;

    struct finding finding = search_forwards(&search, code, offset);
    if (!finding.needs_entry)
        return finding.rule;

    struct frame_rule from_entry = search_from_entry(&search, code, offset);
    return from_entry.kind != FRAME_UNKNOWN ? from_entry : finding.rule;
}

/* A frame is missing only at "push rbp; mov rbp, rsp" and at "ret". */
static struct frame_rule rule_from_edges(struct bytes code, size_t offset)
{
    if (has_bytes(code, offset, PUSH_FP MOVE_SP_TO_FP) || has_bytes(code, offset, RETURN))
        return on_stack(0);
    if (offset > 0 && has_bytes(code, offset - 1, PUSH_FP MOVE_SP_TO_FP))
        return on_stack(WORD_SIZE);
    return built;
}

struct frame_rule frame_rule_from_fragment(struct bytes code, size_t offset)
{
    struct search search;

    search.is_fragment = true;
    struct frame_rule rule = search_forwards(&search, code, offset).rule;

    return rule.kind == FRAME_ON_STACK ? rule : rule_from_edges(code, offset);
}

bool code_follows_call(struct bytes code, size_t offset)
{
    for (size_t size = MIN_CALL_SIZE; size <= MIN(offset, MAX_CALL_SIZE); size++) {
        if (is_call_instruction(bytes_slice(code, offset - size, size)))
            return true;
    }
    return false;
}
