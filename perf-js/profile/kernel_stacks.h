/*
 * Puts kernel frames on top of samples' stacks at the end of loading. The kernel takes tens of
 * milliseconds to list its symbols, which can then happen in the background.
 */
#pragma once

#include "profile/stack_builder.h"

struct kernel_stacks;

struct kernel_stacks *kernel_stacks_new(void);
void kernel_stacks_free(struct kernel_stacks *stacks);

/* Keeps a copy of the chain, for the thread's latest sample. */
void kernel_stacks_add(struct kernel_stacks *stacks, struct thread *thread, struct bytes chain);

void kernel_stacks_apply(const struct kernel_stacks *stacks, struct stack_builder *builder,
                         struct image *kernel);
