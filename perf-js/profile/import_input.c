#include "profile/import_input.h"

#include "base/mapped_file.h"
#include "perfdata/file_kind.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define LARGEST_FILE INT32_MAX /* that json-c parses */
#define PEEK_SIZE 256

/* Reads the start of a file, socket or pipe, and leaves it there for whoever reads it next. */
static ssize_t peek(int fd, uint8_t start[PEEK_SIZE])
{
    ssize_t size = pread(fd, start, PEEK_SIZE, lseek(fd, 0, SEEK_CUR));
    int copy[2];

    if (size < 0)
        size = recv(fd, start, PEEK_SIZE, MSG_PEEK);
    if (size >= 0 || pipe2(copy, O_CLOEXEC) != 0)
        return size;

    size = tee(fd, copy[1], PEEK_SIZE, 0) > 0 ? read(copy[0], start, PEEK_SIZE) : -1;
    close(copy[0]);
    close(copy[1]);
    return size;
}

bool path_looks_like_cpuprofile(const char *path)
{
    if (g_str_equal(path, "-")) {
        uint8_t start[PEEK_SIZE];
        ssize_t size = peek(STDIN_FILENO, start);

        return size > 0 && looks_like_json((struct bytes){start, (size_t)size});
    }

    struct mapped_file file = {0};
    bool is_json = g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                   mapped_file_open(&file, path, false, NULL) && looks_like_json(file.bytes);

    mapped_file_close(&file);
    return is_json;
}

bool import_read_text(const char *path, const char *name, GByteArray *text, GError **error)
{
    FILE *in = g_str_equal(path, "-") ? stdin : fopen(path, "re");
    uint8_t block[BUFSIZ];

    if (!in)
        return fail(error, "cannot read %s: %s", name, g_strerror(errno));

    for (size_t size; text->len <= LARGEST_FILE && (size = fread(block, 1, sizeof block, in));)
        g_byte_array_append(text, block, (guint)size);

    bool is_read = !ferror(in) || fail(error, "cannot read %s: %s", name, g_strerror(errno));

    if (in != stdin)
        fclose(in);
    return is_read && (text->len <= LARGEST_FILE ||
                       fail(error, "%s is over 2 GB, the limit for a .cpuprofile", name));
}
