#include "timer/stack_copy.h"

#include <pthread.h>
#include <sys/param.h>

#include "agent/probe.h"

struct thread_stack stack_find(void)
{
    pthread_attr_t attributes;
    void *limit = NULL;
    size_t size = 0;

    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &limit, &size);
        pthread_attr_destroy(&attributes);
    }

    uintptr_t top = (uintptr_t)limit + size;
    return (struct thread_stack){.limit = (uintptr_t)limit, .checked = top, .top = top};
}

/* A sanitizer replaces memcpy(), and would end the program for reading between its variables. */
static void copy_bytes(void *to, uintptr_t from, size_t size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

size_t stack_copy(struct thread_stack *stack, uintptr_t sp, void *to, size_t capacity)
{
    if (sp < stack->limit || sp >= stack->top)
        return 0;

    uintptr_t end = sp + MIN(capacity, stack->top - sp);

    /* The room that the main thread's stack may grow into can hold gaps and other mappings. */
    if (sp < stack->checked) {
        if (!probe_readable(sp, MIN(end, stack->checked) - sp))
            return 0;
        if (end >= stack->checked)
            stack->checked = sp;
    }

    copy_bytes(to, sp, end - sp);
    return end - sp;
}
