#include "agent/probe.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KERNEL_SIGSET_SIZE 8
#define INVALID_HOW (-1)

/* The kernel copies the signal set before it looks at `how`, so the mask never changes. */
static bool page_readable(uintptr_t page)
{
    return syscall(SYS_rt_sigprocmask, INVALID_HOW, page, NULL, KERNEL_SIGSET_SIZE) == -1 &&
           errno == EINVAL;
}

bool probe_readable(uintptr_t address, size_t size)
{
    uintptr_t end;

    if (__builtin_add_overflow(address, size, &end))
        return false;

    for (uintptr_t page = address & ~(SMALLEST_PAGE - 1); page < end; page += SMALLEST_PAGE) {
        if (!page_readable(page))
            return false;
    }

    return true;
}

bool probe_works(void)
{
    char on_stack = 0;

    return probe_readable((uintptr_t)&on_stack, 1) && !probe_readable(SMALLEST_PAGE, 1);
}

/* Has the kernel OR zero into the word, atomically, and wake nobody who could tell. */
bool probe_writable(void *byte)
{
    uint32_t unused = 0;
    uintptr_t word = (uintptr_t)byte & ~(sizeof(uint32_t) - 1);

    return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, NULL, word,
                   FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_LT, 0)) >= 0;
}
