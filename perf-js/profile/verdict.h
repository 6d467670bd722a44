/* What one stack counts as: its tier, the engine's state, and the JavaScript that is responsible.
 */
#pragma once

#include "profile/profile.h"

enum vm_state {
    STATE_JS,
    STATE_GC,
    STATE_PARSER,
    STATE_COMPILER,
    STATE_EXTERNAL,
    STATE_OTHER,
    STATE_COUNT,
};

struct verdict {
    enum tier tier;
    enum vm_state state;
    uint32_t charged_frame; /* the innermost JavaScript frame, or NO_FRAME */
    uint32_t charged_stack; /* the part of the stack that ends in it, or in its label */
    bool is_caller_lost;    /* a frame is missing before any JavaScript frame */
    bool is_unresolved;
};

struct verdict verdict_of_stack(const struct profile *profile, uint32_t stack);

/* What native code counts as during the activity. */
enum tier activity_tier(enum activity activity);

const char *vm_state_name(enum vm_state state);
