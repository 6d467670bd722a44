#include "agent/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

/*
 * A file doubles until it grows by the largest step, so that a short process pays little and a long
 * one seldom.
 */
#define FIRST_STEP (UINT64_C(64) << 10)
#define LARGEST_STEP (UINT64_C(1) << 20)

/* A write becomes one piece of the cache, all of which ext4 walks to map each of its pages. */
#define CHUNK_SIZE (UINT64_C(128) << 10)
#define ZEROS_SIZE 4096U

/* The program may write to the same disk, so the last of it is left alone: the less of these. */
#define SPARED_SPACE (UINT64_C(64) << 20)
#define SPARED_SHARES 8

bool log_file_create(struct log_file *file, int folder, const char *name, uint64_t max_size)
{
    int fd =
        openat(folder, name, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return false;

    struct stat status;
    if (fstat(fd, &status) != 0) {
        close(fd);
        return false;
    }

    *file = (struct log_file){
        .fd = fd,
        .device = status.st_dev,
        .inode = status.st_ino,
        .max_size = max_size,
    };
    return true;
}

static void *map(const struct log_file *file, uint64_t offset, size_t size, int protection,
                 int flags)
{
    void *mapping = mmap(NULL, size, protection, flags, file->fd, (off_t)offset);
    if (mapping == MAP_FAILED)
        return NULL;

    madvise(mapping, size, MADV_DONTFORK);
    return mapping;
}

void *log_file_map_start(const struct log_file *file, int protection, int flags)
{
    return map(file, 0, (size_t)getpagesize(), protection, flags);
}

bool log_file_is(const struct log_file *file, const struct stat *status)
{
    return status->st_dev == file->device && status->st_ino == file->inode;
}

/* The program may have closed the descriptor, and opened a file of its own under that number. */
static bool owns_descriptor(const struct log_file *file)
{
    struct stat status;

    return fstat(file->fd, &status) == 0 && log_file_is(file, &status);
}

/* Growing past RLIMIT_FSIZE would raise SIGXFSZ. The program can change that limit at any time. */
static uint64_t size_limit(const struct log_file *file)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_FSIZE, &limit) != 0)
        return file->max_size;
    return MIN(file->max_size, limit.rlim_cur);
}

static bool leaves_room(const struct log_file *file, uint64_t growth)
{
    struct statvfs system;

    if (fstatvfs(file->fd, &system) != 0 || system.f_blocks == 0)
        return true;

    uint64_t spared = MIN(SPARED_SPACE, system.f_blocks * system.f_frsize / SPARED_SHARES);
    return system.f_bavail * system.f_frsize >= growth + spared;
}

/* Returns 0 or an errno value. */
static int allocate(const struct log_file *file, uint64_t size)
{
    int error;

    do
        error = posix_fallocate(file->fd, (off_t)file->size, (off_t)(size - file->size));
    while (error == EINTR);
    return error;
}

/*
 * Brings the new part into the page cache. Faults would do so too, but on ext4 at twice the
 * cost. So a failure does no harm.
 */
static void write_zeros(const struct log_file *file, uint64_t size)
{
    static char zeros[ZEROS_SIZE];
    struct iovec pieces[CHUNK_SIZE / ZEROS_SIZE];

    for (uint64_t offset = file->size; offset + ZEROS_SIZE <= size;) {
        size_t count = MIN(size - offset, CHUNK_SIZE) / ZEROS_SIZE;

        for (size_t i = 0; i < count; i++)
            pieces[i] = (struct iovec){zeros, ZEROS_SIZE};
        if (pwritev(file->fd, pieces, (int)count, (off_t)offset) < 0)
            return;
        offset += count * ZEROS_SIZE;
    }
}

static int move_window(struct log_file *file, uint64_t size)
{
    uint64_t offset = file->used - file->used % (uint64_t)getpagesize();

    uint8_t *window = map(file, offset, size - offset, PROT_READ | PROT_WRITE, MAP_SHARED);
    if (!window)
        return errno;

    /*
     * One call is cheaper than a fault for each page. Older kernels refuse it, which is fine.
     * EFAULT means that a write would raise SIGBUS: copy-on-write file systems may not honour
     * allocations.
     */
    if (madvise(window, size - offset, MADV_POPULATE_WRITE) != 0 && errno == EFAULT) {
        munmap(window, size - offset);
        return ENOSPC;
    }

    if (file->window)
        munmap(file->window, file->window_size);

    file->window = window;
    file->window_offset = offset;
    file->window_size = size - offset;
    file->size = size;
    return 0;
}

static int grow(struct log_file *file, uint64_t needed)
{
    if (!owns_descriptor(file))
        return EBADF;

    uint64_t step = FIRST_STEP;
    while (step < MIN(needed, LARGEST_STEP))
        step *= 2;

    uint64_t size = MIN(roundup(needed, step), size_limit(file));
    if (size < needed)
        return EFBIG;

    if (!leaves_room(file, size - file->size))
        return ENOSPC;

    int error = allocate(file, size);
    if (error)
        return error;

    write_zeros(file, size);
    return move_window(file, size);
}

void *log_file_reserve(struct log_file *file, size_t size)
{
    uint64_t needed = file->used + size + LOG_FILE_ALIGNMENT;

    int error = needed > file->size ? grow(file, needed) : 0;
    if (error) {
        errno = error;
        return NULL;
    }

    return file->window + (file->used - file->window_offset);
}

void log_file_trim(struct log_file *file)
{
    uint64_t size = file->used + LOG_FILE_ALIGNMENT;

    if (size < file->size && owns_descriptor(file) && ftruncate(file->fd, (off_t)size) == 0)
        file->size = size;
}

void log_file_discard(struct log_file *file, int folder, const char *name)
{
    int error = errno;

    if (file->window)
        munmap(file->window, file->window_size);
    close(file->fd);
    unlinkat(folder, name, 0);

    *file = (struct log_file){.fd = -1};
    errno = error;
}
