/*
 * Works out frame rules. Native code carries them as call-frame information. Generated code has
 * none, so its instructions are read.
 */
#pragma once

#include "base/reader.h"
#include "unwind/frame_rule.h"

#include <elfutils/libdw.h>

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
