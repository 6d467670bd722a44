/*
 * A frame rule says, for one instruction, where to find the caller: the answer to "has this code
 * built its frame here?". Native code carries the answer as call-frame information. Generated
 * code has none, so its instructions are read.
 */
#pragma once

#include "base/reader.h"

#include <elfutils/libdw.h>

enum frame_rule_kind {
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
    int return_register; /* perf's number for it */
    int32_t return_offset;
    /* FRAME_ON_STACK: the caller's frame pointer is at sp + this, or FRAME_POINTER_UNTOUCHED. */
    int32_t frame_pointer_offset;
};

/*
 * The rule for the state just before the instruction at `offset` in `code` runs. For a caller's
 * frame, pass the return address: sp is then as after the return.
 */
struct frame_rule frame_rule_from_code(struct bytes code, size_t offset);

/*
 * The same for code that has a frame unless it is about to build one or to return. It need not
 * start with its function, and a jump out of it need not end that function.
 */
struct frame_rule frame_rule_from_fragment(struct bytes code, size_t offset);

/* The rule at `address` in a binary. For a caller's frame, pass the return address minus 1. */
struct frame_rule frame_rule_from_cfi(Dwarf_CFI *cfi, uint64_t address);

/* Whether the instruction that ends at `offset` can be a call, so that it is a return address. */
bool code_follows_call(struct bytes code, size_t offset);
