#include "deno/log_sink.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "agent/interpose.h"

DECLARE_NEXT(fopen);
DECLARE_NEXT(fopen64);

/* All streams share it, so that a worker gets its log even when no descriptor is free. */
static _Atomic int regular_file = -1;

bool log_sink_install(void)
{
    if (regular_file < 0)
        regular_file = memfd_create("perfjs-sink", MFD_CLOEXEC);
    return regular_file >= 0;
}

static bool is_sink(const char *path)
{
    return regular_file >= 0 && strcmp(path, LOG_SINK_PATH) == 0;
}

static ssize_t discard(void *cookie, const char *bytes, size_t size)
{
    (void)cookie;
    (void)bytes;
    return (ssize_t)size;
}

static FILE *open_sink(void)
{
    FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = discard});

    /* Only fileno() looks at this, in such a stream. */
    if (stream)
        stream->_fileno = regular_file;
    return stream;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc uses reserved ones */

INTERPOSED FILE *fopen(const char *path, const char *mode)
{
    return is_sink(path) ? open_sink() : NEXT(fopen)(path, mode);
}

INTERPOSED FILE *fopen64(const char *path, const char *mode)
{
    return is_sink(path) ? open_sink() : NEXT(fopen64)(path, mode);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
