/*
 * Runs x86-64 instructions on symbols instead of numbers, to follow words between registers and
 * the stack. Every value is described by where it was when the run started.
 */
#pragma once

#include "base/reader.h"

#define EMULATOR_REGISTER_COUNT 16
#define EMULATOR_SLOT_COUNT 12

/* Registers as instructions number them. */
enum {
    EMULATOR_SP = 4,
    EMULATOR_FP = 5,
};

enum value_kind {
    VALUE_UNKNOWN,
    VALUE_REGISTER, /* what register `number` held at the start */
    VALUE_SLOT,     /* what was at sp + `number` at the start */
    VALUE_ADDRESS,  /* `number` bytes above a place on the stack, which `base` identifies */
    VALUE_SAVED_FP, /* what fp pointed at, at the start */
};

struct value {
    uint16_t kind;
    uint16_t base; /* 0 for sp at the start; another each time sp changes by an unknown amount */
    int32_t number;
};

struct emulator {
    size_t offset; /* of the next instruction */
    struct value registers[EMULATOR_REGISTER_COUNT];

    /* The latest stores to the stack, as a ring. */
    struct {
        struct value address;
        struct value content;
    } slots[EMULATOR_SLOT_COUNT];
    unsigned store_count;
    uint16_t last_base;
};

/* What an instruction means for a search. The emulator's offset moves past it in every case. */
enum effect {
    EFFECT_NEXT,
    EFFECT_BRANCH,        /* to the target, or onwards */
    EFFECT_JUMP,          /* to the target */
    EFFECT_INDIRECT_JUMP, /* to other code */
    EFFECT_SWITCH,        /* to a computed place in this code */
    EFFECT_CALL,
    EFFECT_RETURN,
    EFFECT_ENTER_FRAME, /* fp now points at the top of the stack */
    EFFECT_LEAVE_FRAME, /* the frame that fp pointed at is being taken down */
    EFFECT_STOP,        /* a trap, no instruction, or one that cannot be followed */
};

void emulator_start(struct emulator *emulator, size_t offset);

/* Runs one instruction. A target may lie outside the code. */
enum effect emulator_step(struct emulator *emulator, struct bytes code, size_t *target);

/* The word at sp + `offset`. */
struct value emulator_stack_word(const struct emulator *emulator, int32_t offset);

/* perf's number for a register. */
int emulator_register_to_perf(int number);

static inline bool values_equal(struct value a, struct value b)
{
    return a.kind == b.kind && a.base == b.base && a.number == b.number;
}

/* Whether `bytes` are exactly one call instruction. */
bool is_call_instruction(struct bytes bytes);
