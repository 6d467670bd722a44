/* The checked variants of these functions are inline, and could not be defined here. */
#undef _FORTIFY_SOURCE

#include "agent/dump_tap.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/dump_stream.h"
#include "agent/interpose.h"

#define FILE_PREFIX "/jit-"
#define MEMFD_NAME "perfjs-tap"

DECLARE_NEXT(open);
DECLARE_NEXT(open64);
DECLARE_NEXT(write);
DECLARE_NEXT(fdopen);
DECLARE_NEXT(setvbuf);

static const struct dump_tap *_Atomic installed;

/* What the engine was given. */
static _Atomic int descriptor = -1;
static struct stat identity;
static FILE *_Atomic stream;

bool dump_tap_install(const struct dump_tap *tap)
{
    int error = errno;
    int fd = memfd_create(MEMFD_NAME, MFD_CLOEXEC);

    if (fd >= 0) {
        close(fd);
        installed = tap;
    }

    errno = error;
    return fd >= 0;
}

static void open_logs(void)
{
    struct settings settings = settings_read();

    if (!log_open(&settings, &installed->engine) || !log_lock())
        return;

    record_deopts_off();
    if (installed->start)
        installed->start();
    log_unlock();
}

void dump_tap_open_logs(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int error = errno;

    pthread_once(&once, open_logs);
    errno = error;
}

static bool is_engine_file(const char *path, int flags)
{
    const struct dump_tap *tap = installed;

    if (!tap || !(flags & O_CREAT))
        return false;

    size_t size = strlen(tap->folder);
    return strncmp(path, tap->folder, size) == 0 &&
           strncmp(path + size, FILE_PREFIX, strlen(FILE_PREFIX)) == 0;
}

/* V8 closes its file with its last isolate, and starts it again with the next. */
static int open_engine_file(void)
{
    dump_tap_open_logs();

    int fd = memfd_create(MEMFD_NAME, MFD_CLOEXEC);
    if (fd < 0)
        return -1;

    fstat(fd, &identity);
    dump_stream_start(installed->record_code ? installed->record_code : record_code);
    descriptor = fd;
    return fd;
}

/* The program may have closed the descriptor, and its number may now be a file of its own. */
static bool is_engine_descriptor(int fd)
{
    struct stat status;

    return fd == descriptor && fstat(fd, &status) == 0 && status.st_ino == identity.st_ino &&
           status.st_dev == identity.st_dev;
}

static ssize_t write_stream(void *cookie, const char *bytes, size_t size)
{
    (void)cookie;
    dump_stream_add((struct span){bytes, size});
    return (ssize_t)size;
}

static int close_stream(void *cookie)
{
    (void)cookie;
    stream = NULL;
    if (is_engine_descriptor(descriptor))
        close(descriptor);
    return 0;
}

static mode_t take_mode(int flags, va_list arguments)
{
    bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;

    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the caller has started it */
    return has_mode ? va_arg(arguments, mode_t) : 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc uses reserved ones */

INTERPOSED int open(const char *path, int flags, ...)
{
    va_list arguments;

    va_start(arguments, flags);
    mode_t mode = take_mode(flags, arguments);
    va_end(arguments);

    return is_engine_file(path, flags) ? open_engine_file() : NEXT(open)(path, flags, mode);
}

INTERPOSED int open64(const char *path, int flags, ...)
{
    va_list arguments;

    va_start(arguments, flags);
    mode_t mode = take_mode(flags, arguments);
    va_end(arguments);

    return is_engine_file(path, flags) ? open_engine_file() : NEXT(open64)(path, flags, mode);
}

INTERPOSED ssize_t write(int fd, const void *bytes, size_t size)
{
    return is_engine_descriptor(fd) ? write_stream(NULL, bytes, size)
                                    : NEXT(write)(fd, bytes, size);
}

INTERPOSED FILE *fdopen(int fd, const char *mode)
{
    if (!is_engine_descriptor(fd))
        return NEXT(fdopen)(fd, mode);

    FILE *file = fopencookie(NULL, "w",
                             (cookie_io_functions_t){.write = write_stream, .close = close_stream});
    if (file)
        setvbuf(file, NULL, _IONBF, 0);

    stream = file;
    return file;
}

/* Code that waited in a buffer would run without a name, and be lost if the process were killed. */
INTERPOSED int setvbuf(FILE *file, char *buffer, int mode, size_t size)
{
    return file == stream ? 0 : NEXT(setvbuf)(file, buffer, mode, size);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* A signal handler may be the first to call these, and it must not enter the dynamic linker. */
__attribute__((constructor)) static void find_next_functions(void)
{
    (void)NEXT(open);
    (void)NEXT(open64);
    (void)NEXT(write);
}
