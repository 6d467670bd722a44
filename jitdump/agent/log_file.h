/*
 * An append-only file, written through a shared mapping of its end, so that what was written
 * survives SIGKILL. Space is reserved before it is used: a full disk or a size limit is an error,
 * never a signal. The caller serialises all calls.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#define LOG_FILE_ALIGNMENT 8U

struct log_file {
    int fd;
    dev_t device; /* with the inode, tells whether `fd` is still this file */
    ino_t inode;
    uint64_t used;
    uint64_t size; /* on disk: at least LOG_FILE_ALIGNMENT zero bytes follow the used ones */
    uint64_t max_size;
    uint8_t *window;
    uint64_t window_offset;
    size_t window_size;
};

static inline size_t log_file_align(size_t size)
{
    return (size + LOG_FILE_ALIGNMENT - 1) & ~(size_t)(LOG_FILE_ALIGNMENT - 1);
}

/* Creates a file that only its owner can read. Fails, with errno set, if the name is taken. */
bool log_file_create(struct log_file *file, int folder, const char *name, uint64_t max_size);

/* Whether that is the status of this file. */
bool log_file_is(const struct log_file *file, const struct stat *status);

/* Maps the file's first page for the life of the process. Returns NULL on failure. */
void *log_file_map_start(const struct log_file *file, int protection, int flags);

/*
 * Returns `size` zero bytes at the end of the file, valid until the next reservation, or NULL with
 * errno set. The caller adds what it has filled to `used`.
 */
void *log_file_reserve(struct log_file *file, size_t size);

/* Gives back the space that is reserved but unused. The file can still grow afterwards. */
void log_file_trim(struct log_file *file);

/* Closes and deletes a file to which nothing could be written. */
void log_file_discard(struct log_file *file, int folder, const char *name);
