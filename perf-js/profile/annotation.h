/* Where inside a function the time went: by line, position, bytecode and caller. */
#pragma once

#include "profile/summary.h"

/* Code other than JavaScript that was the innermost frame. */
struct helper_row {
    const struct function *function;
    struct amount amount;
};

struct annotation_row {
    const struct frame *frame; /* one of those that it sums, which gives its place */
    struct amount self;
    struct amount total;             /* it was on the stack, counted once however deep */
    struct amount tiers[TIER_COUNT]; /* of `self` */
    GArray *helpers;                 /* of struct helper_row, largest first; NULL if none */
};

/* Its arrays hold pointers to annotation_rows, except `history`. */
struct annotation {
    const struct function *function;
    struct annotation_row whole; /* has no frame */

    /* The lines that its source spans, as far as its code shows; 0 if unknown. */
    int32_t first_line;
    int32_t last_line;

    /* Those that were sampled, in order, with its own file's first. Line 0 is the unknown one. */
    GPtrArray *lines;
    GPtrArray *positions;

    /* The sampled instructions and ranges, in a listing's order. No sample is in two rows. */
    GPtrArray *bytecodes;

    /* By the frame of the call, largest first. They have only totals. */
    GPtrArray *callers;

    /* Of struct milestone, by time: its own, and deoptimisations in its inlined copies. */
    GPtrArray *history;
};

/*
 * Annotates distinct JavaScript functions, in one pass over the samples. The result holds an
 * annotation for each, in their order, and points into the profile.
 */
GPtrArray *annotations_of(const struct profile *profile, const struct function *const *functions,
                          size_t count);

/* Frames without a bytecode lead, and a range comes before its first instruction. */
int compare_frames_by_bytecode(const struct frame *left, const struct frame *right);

/* The last line of its own file that its listing reaches, or else its first. */
int32_t function_last_line(const struct profile *profile, const struct function *function);

static inline const struct frame *listed_frame(const struct profile *profile,
                                               const struct function *function, guint index)
{
    return profile_frame(profile, g_array_index(function->listing, uint32_t, index));
}

/* Whether the frame has a known line in the annotated function's own file. */
static inline bool annotation_has_line_of(const struct annotation *annotation,
                                          const struct frame *frame)
{
    return frame->url == annotation->function->url && frame->position.line > 0;
}
