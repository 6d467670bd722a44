/*
 * Turns chains of addresses into the profile's stacks of frames. It gives tickets in place of
 * stacks, for samples and blocks to hold until stack_builder_finish().
 */
#pragma once

#include "profile/site_frames.h"
#include "unwind/chain.h"

struct stack_builder;

/* A thread's previous stack. Most of the next one is the same, and need not be looked up again. */
struct stack_memory {
    uint32_t epoch;
    uint32_t ticket;
    uint32_t frame_count;
    uint32_t lasting_depth; /* how many entries mean the same for as long as the epoch lasts */
    GArray *entries;        /* from the root; free with stack_memory_clear() */
};

struct stack_builder *stack_builder_new(struct profile *profile, struct site_table *sites);
void stack_builder_free(struct stack_builder *builder);
void stack_memory_clear(struct stack_memory *memory);

/* The ticket of a user chain. `memory` starts zeroed. */
uint32_t stack_builder_add_user(struct stack_builder *builder, struct image *image,
                                const struct chain *chain, struct stack_memory *memory);

/* The ticket of a kernel chain on top of the stack of `ticket`. */
uint32_t stack_builder_add_kernel(struct stack_builder *builder, struct image *kernel,
                                  struct bytes chain, uint32_t ticket);

/* Each `enum sighting` that has been seen in new frames since this was last asked. */
unsigned stack_builder_take_sightings(struct stack_builder *builder);

/* Replaces the tickets in the profile's samples and blocks with their stacks. */
void stack_builder_finish(struct stack_builder *builder);
