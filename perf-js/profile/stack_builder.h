/* Turns chains of addresses into the profile's stacks of frames. */
#pragma once

#include "code/site.h"
#include "profile/profile.h"
#include "unwind/chain.h"

struct stack_builder;

/* A thread's previous stack. Most of the next one is the same, and need not be looked up again. */
struct stack_memory {
    uint32_t epoch;
    GArray *entries; /* from the root; free with stack_memory_clear() */
};

struct stack_builder *stack_builder_new(struct profile *profile, struct site_table *sites);
void stack_builder_free(struct stack_builder *builder);
void stack_memory_clear(struct stack_memory *memory);

/* The stack of a user chain. `memory` starts zeroed. */
uint32_t stack_builder_add_user(struct stack_builder *builder, struct image *image,
                                const struct chain *chain, struct stack_memory *memory);

/* The stack of a kernel chain on top of `stack`. */
uint32_t stack_builder_add_kernel(struct stack_builder *builder, struct image *kernel,
                                  struct bytes chain, uint32_t stack);

enum sighting {
    SIGHTED_ENGINE = 1 << 0,   /* a sign that JavaScript was running */
    SIGHTED_FUNCTION = 1 << 1, /* a function with a name */
};

/* What has been seen in new frames since this was last asked. */
unsigned stack_builder_take_sightings(struct stack_builder *builder);
