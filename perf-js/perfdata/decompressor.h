/* Unpacks the one zstd stream that runs through all of a file's compressed records. */
#pragma once

#include "base/error.h"
#include "perfdata/record.h"

#include <sys/types.h>

struct decompressor;

/* `name` is the file's, for messages, and must outlive the decompressor. */
struct decompressor *decompressor_new(const char *name);
void decompressor_free(struct decompressor *decompressor);

/* Takes a compressed record, which must stay in place until it is drained. It may be cut short. */
void decompressor_feed(struct decompressor *decompressor, const struct record *record);

/* Gives the number of bytes written, which is 0 once the record is drained, or -1. */
ssize_t decompressor_read(struct decompressor *decompressor, void *out, size_t size,
                          GError **error);
