/*
 * A frame rule says, for one instruction, where to find the caller: the answer to "has this code
 * built its frame here?".
 */
#pragma once

#include <stdint.h>

enum __attribute__((packed)) frame_rule_kind {
    /* Nothing is known. */
    FRAME_UNKNOWN,
    /* The frame pointer is this code's own: it points at the caller's, then the return address. */
    FRAME_BUILT,
    /* The return address is at sp + return_offset, and the caller's sp is just above it. */
    FRAME_ON_STACK,
    /* The return address is in `return_register`, and the frame pointer is the caller's. */
    FRAME_IN_REGISTER,
    /* The frame pointer is the caller's, but the return address is at no fixed place. */
    FRAME_ABSENT,
    /* A signal's trampoline: the interrupted registers are in the context at sp. */
    FRAME_SIGNAL,
    /* The first frame of a thread, which has no caller. */
    FRAME_OUTERMOST,
};

#define FRAME_POINTER_UNTOUCHED INT32_MIN

struct frame_rule {
    enum frame_rule_kind kind;
    uint8_t return_register; /* perf's number for it */
    int32_t return_offset;
    /* FRAME_ON_STACK: the caller's frame pointer is at sp + this, or FRAME_POINTER_UNTOUCHED. */
    int32_t frame_pointer_offset;
};
