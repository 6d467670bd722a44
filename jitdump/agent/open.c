/* Replaces open(), for an engine that creates a jitdump: at the agent's request, or the user's. */

/* The checked variants of these functions are inline, and could not be defined here. */
#undef _FORTIFY_SOURCE

#include <fcntl.h>
#include <stdarg.h>

#include "agent/dump.h"
#include "agent/dump_tap.h"
#include "agent/interpose.h"

DECLARE_NEXT(open);
DECLARE_NEXT(open64);

static int open_with(__typeof__(open) *next, const char *path, int flags, va_list arguments)
{
    bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;

    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the caller has started it */
    mode_t mode = has_mode ? va_arg(arguments, mode_t) : 0;

    if ((flags & O_CREAT) && dump_tap_takes(path))
        return dump_tap_open_file();
    if ((flags & O_CREAT) && (flags & O_TRUNC))
        dump_give_way(path);
    return next(path, flags, mode);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc uses reserved ones */

INTERPOSED int open(const char *path, int flags, ...)
{
    va_list arguments;

    va_start(arguments, flags);
    int fd = open_with(NEXT(open), path, flags, arguments);
    va_end(arguments);
    return fd;
}

INTERPOSED int open64(const char *path, int flags, ...)
{
    va_list arguments;

    va_start(arguments, flags);
    int fd = open_with(NEXT(open64), path, flags, arguments);
    va_end(arguments);
    return fd;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* A signal handler may be the first to call these, and it must not enter the dynamic linker. */
__attribute__((constructor)) static void find_next_functions(void)
{
    (void)NEXT(open);
    (void)NEXT(open64);
}
