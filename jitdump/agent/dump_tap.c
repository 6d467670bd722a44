#include "agent/dump_tap.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/dump_stream.h"
#include "agent/interpose.h"

#define FILE_PREFIX DUMP_TAP_FOLDER "/jit-"
#define MEMFD_NAME "perfjs-tap"

DECLARE_NEXT(write);
DECLARE_NEXT(fdopen);
DECLARE_NEXT(setvbuf);

static const struct dump_tap *_Atomic installed;

/* What the engine was given. */
static _Atomic int descriptor = -1;
static struct stat identity;
static FILE *_Atomic stream;

/* JavaScriptCore aborts if it cannot open its file or map it as code, which a policy may forbid. */
static bool can_give_file(void)
{
    int fd = memfd_create(MEMFD_NAME, MFD_CLOEXEC);
    if (fd < 0)
        return false;

    void *page = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
    if (page != MAP_FAILED)
        munmap(page, 1);

    close(fd);
    return page != MAP_FAILED;
}

bool dump_tap_install(const struct dump_tap *tap)
{
    int error = errno;
    bool is_possible = can_give_file();

    installed = tap;
    errno = error;
    return is_possible;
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

bool dump_tap_takes(const char *path)
{
    return installed && span_starts_with(span_of(path), FILE_PREFIX);
}

/* V8 closes its file with its last isolate, and starts it again with the next. */
int dump_tap_open_file(void)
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

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc uses reserved ones */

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

/* A signal handler may be the first to write, and it must not enter the dynamic linker. */
__attribute__((constructor)) static void find_next_write(void)
{
    (void)NEXT(write);
}
