/* A read-only view of a file that its writer may still be appending to. */
#pragma once

#include "base/error.h"
#include "base/reader.h"

struct mapped_file {
    char *path;
    struct bytes bytes;
    size_t mapped_size;
};

/* With `follow`, leaves room for the file to grow. Bytes never move. Only opens regular files. */
bool mapped_file_open(struct mapped_file *file, const char *path, bool follow, GError **error);

/* Closing a zeroed or closed one does nothing. */
void mapped_file_close(struct mapped_file *file);

/* A part of the file, or nothing if it is not there. Looks for growth if need be. */
struct bytes mapped_file_slice(struct mapped_file *file, uint64_t offset, uint64_t size);
