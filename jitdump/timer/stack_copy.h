/* Copies the innermost part of the calling thread's stack, without ever faulting. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct thread_stack {
    uintptr_t limit;   /* how far down it may grow */
    uintptr_t checked; /* all from here to the top is known to be readable */
    uintptr_t top;
};

/* The calling thread's stack, which is empty if libc cannot tell. Not for signal handlers. */
struct thread_stack stack_find(void);

/*
 * Copies up to `capacity` bytes from `sp` upwards, and returns how many: 0 if `sp` is on some other
 * stack, such as a coroutine's. Safe in a signal handler, but changes errno.
 */
size_t stack_copy(struct thread_stack *stack, uintptr_t sp, void *to, size_t capacity);
