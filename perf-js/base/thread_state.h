/* The registers and stack bytes that a sample took from a thread. Any of them may be missing. */
#pragma once

#include "base/reader.h"

struct thread_state {
    uint64_t register_mask; /* by perf's register numbers */
    struct bytes registers; /* one 64-bit value for each bit of the mask */
    uint64_t stack_address;
    struct bytes stack;
};

static inline bool thread_state_register(const struct thread_state *state, int number,
                                         uint64_t *value)
{
    uint64_t bit = UINT64_C(1) << number;

    if (!(state->register_mask & bit))
        return false;

    *value = bytes_u64(state->registers, __builtin_popcountll(state->register_mask & (bit - 1)));
    return true;
}

/* Reads the stack's word at `address`, if it was copied. */
static inline bool thread_state_word(const struct thread_state *state, uint64_t address,
                                     uint64_t *value)
{
    struct reader reader = reader_at(state->stack, address - state->stack_address);

    return reader_copy(&reader, value, sizeof *value);
}
