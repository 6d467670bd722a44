/* An open file or pipe that holds all or part of a recording. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

struct input {
    char *name; /* for messages */
    int fd;
    bool is_seekable;
    uint64_t size;     /* if it is seekable */
    uint64_t position; /* how far its records have been read */
};

/* The path "-" is standard input. */
struct input *input_open(const char *path, GError **error);
void input_free(struct input *input);

/*
 * Gives the number of bytes read, which is under `size` only at the end, or -1. An input that is
 * not seekable ignores `offset` and goes on from its last read.
 */
ssize_t input_read(struct input *input, uint64_t offset, void *out, size_t size, GError **error);

/* Moves a pipe's content into a nameless temporary file. `start` is what was already read. */
bool input_make_seekable(struct input *input, const void *start, size_t size, GError **error);
