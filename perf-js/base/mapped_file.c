#include "base/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROOM_TO_GROW ((size_t)4 << 30)

static bool map_descriptor(struct mapped_file *file, int fd, const char *path, bool follow,
                           GError **error)
{
    struct stat status;

    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return fail(error, "cannot read %s: it is not a regular file", path);

    size_t size = (size_t)status.st_size;
    size_t mapped_size = size + (follow ? ROOM_TO_GROW : 0);
    void *data = mapped_size ? mmap(NULL, mapped_size, PROT_READ, MAP_SHARED, fd, 0) : NULL;
    if (data == MAP_FAILED)
        return fail(error, "cannot read %s: %s", path, g_strerror(errno));

    *file = (struct mapped_file){g_strdup(path), {data, size}, mapped_size};
    return true;
}

bool mapped_file_open(struct mapped_file *file, const char *path, bool follow, GError **error)
{
    /* A recording can name any path, and opening a FIFO would block. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (fd < 0)
        return fail(error, "cannot read %s: %s", path, g_strerror(errno));

    bool mapped = map_descriptor(file, fd, path, follow, error);
    close(fd);
    return mapped;
}

void mapped_file_close(struct mapped_file *file)
{
    if (file->mapped_size)
        munmap((void *)file->bytes.data, file->mapped_size);

    g_free(file->path);
    *file = (struct mapped_file){0};
}

struct bytes mapped_file_slice(struct mapped_file *file, uint64_t offset, uint64_t size)
{
    struct bytes slice = bytes_slice(file->bytes, offset, size);
    struct stat status;

    if (slice.size == size || file->bytes.size == file->mapped_size)
        return slice;

    if (stat(file->path, &status) == 0)
        file->bytes.size = CLAMP((size_t)status.st_size, file->bytes.size, file->mapped_size);
    return bytes_slice(file->bytes, offset, size);
}
