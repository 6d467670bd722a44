/* What the two ways of finding a sample's chain have in common. */
#pragma once

#include "engines/engine.h"
#include "unwind/chain.h"
#include "unwind/site_rule.h"

struct walk {
    struct site_table *sites;
    struct image *image;
    struct thread_state state;
    struct chain *chain; /* the result */
};

/* One frame of machine code. */
struct step {
    uint64_t address;
    bool is_innermost;            /* the address is not a return address */
    struct site *site;            /* NULL if no code is known there */
    const struct code_info *info; /* likewise */
};

static inline struct step walk_step(const struct walk *walk, uint64_t address, bool is_innermost)
{
    struct site *site =
        site_table_find(walk->sites, walk->image, chain_lookup_address(address, is_innermost));

    return (struct step){address, is_innermost, site, site ? site->info : NULL};
}

static inline bool step_has_role(const struct step *step, enum code_role role)
{
    return step->site && step->site->role == role;
}

static inline struct frame_rule step_rule(const struct step *step)
{
    if (!step->site)
        return (struct frame_rule){.kind = FRAME_UNKNOWN};
    return site_rule(step->site, !step->is_innermost);
}

/* Whether a frame that is missing between two steps can be JavaScript. */
static inline bool may_hide_function(const struct step *inner, const struct step *outer)
{
    if (!inner->info)
        return false;
    if (!outer->info)
        return !step_has_role(inner, ROLE_NATIVE);

    /* Native code enters JavaScript through a stub that has a frame, and so is never hidden. */
    return !step_has_role(outer, ROLE_NATIVE) && !step_has_role(outer, ROLE_NATIVE_CALL);
}

/*
 * Asks the engine for the address of an interpreted frame's bytecode. Either step may be NULL, and
 * so may the frame pointer be 0, as struct interpreted_frame describes.
 */
static inline uint64_t walk_find_bytecode(const struct walk *walk, const struct step *handler,
                                          const struct step *trampoline, uint64_t frame_pointer)
{
    const struct step *inner = handler ? handler : trampoline;
    struct interpreted_frame frame = {
        .image = walk->image,
        .state = &walk->state,
        .frame_pointer = frame_pointer,
        .trampoline = trampoline ? trampoline->site->code : NULL,
        .handler = handler ? handler->site->code : NULL,
        .is_innermost = inner->is_innermost,
    };

    return inner->info->engine->find_bytecode(&frame);
}
