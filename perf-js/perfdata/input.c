#include "perfdata/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define COPY_SIZE (1 << 16)

static const char *advice_for(int error_number)
{
    switch (error_number) {
    case ENOENT:
        return "; make a recording first, or give the path of one";
    case EACCES:
        return "; perf lets only a recording's owner read it, so run as that user or chown it";
    default:
        return "";
    }
}

struct input *input_open(const char *path, GError **error)
{
    bool is_stdin = g_str_equal(path, "-");
    const char *name = is_stdin ? "standard input" : path;
    int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0) {
        int cause = errno;

        fail(error, "cannot open %s: %s%s", name, g_strerror(cause), advice_for(cause));
        return NULL;
    }

    if (isatty(fd)) {
        close(fd);
        fail(error, "%s is a terminal; pipe a recording in, or give the path of one", name);
        return NULL;
    }

    struct input *input = g_new(struct input, 1);
    struct stat status;

    *input = (struct input){.name = g_strdup(name), .fd = fd};
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0) {
        input->is_seekable = true;
        input->size = status.st_size;
    }
    return input;
}

void input_free(struct input *input)
{
    if (!input)
        return;

    close(input->fd);
    g_free(input->name);
    g_free(input);
}

ssize_t input_read(struct input *input, uint64_t offset, void *out, size_t size, GError **error)
{
    if (input->is_seekable)
        size = offset < input->size ? MIN(size, input->size - offset) : 0;

    size_t done = 0;
    while (done < size) {
        char *next = (char *)out + done;
        ssize_t count = TEMP_FAILURE_RETRY(
            input->is_seekable ? pread(input->fd, next, size - done, (off_t)(offset + done))
                               : read(input->fd, next, size - done));

        if (count < 0) {
            fail(error, "cannot read %s: %s", input->name, g_strerror(errno));
            return -1;
        }
        if (count == 0)
            break;
        done += count;
    }
    return (ssize_t)done;
}

static bool append_to_copy(struct input *input, int copy, const char *data, size_t size,
                           GError **error)
{
    input->size += size;

    while (size) {
        ssize_t count = TEMP_FAILURE_RETRY(write(copy, data, size));

        if (count < 0)
            return fail(error, "cannot copy %s into %s: %s; give the recording's path instead",
                        input->name, g_get_tmp_dir(), g_strerror(errno));
        data += count;
        size -= count;
    }
    return true;
}

bool input_make_seekable(struct input *input, const void *start, size_t size, GError **error)
{
    if (input->is_seekable)
        return true;

    g_autofree char *path = NULL;
    int copy = g_file_open_tmp("perf-js-XXXXXX", &path, error);
    if (copy < 0)
        return false;
    unlink(path);

    g_autofree char *buffer = g_malloc(COPY_SIZE);
    bool ok = append_to_copy(input, copy, start, size, error);
    for (ssize_t count = COPY_SIZE; ok && count == COPY_SIZE;) {
        count = input_read(input, 0, buffer, COPY_SIZE, error);
        ok = count >= 0 && append_to_copy(input, copy, buffer, count, error);
    }

    close(input->fd);
    input->fd = copy;
    input->is_seekable = true;
    return ok;
}
