#include "perfdata/decompressor.h"

#include <zstd.h>

/* Most recordings shrink 10 to 30 times, and 64 KB stack dumps of an empty loop 2,500 times. */
#define MAX_EXPANSION 5000
#define EXPANSION_ALLOWANCE (64 << 20)

struct decompressor {
    const char *name;
    ZSTD_DCtx *context;
    ZSTD_inBuffer input;
    bool is_drained;
    uint64_t total_in;
    uint64_t total_out;
};

struct decompressor *decompressor_new(const char *name)
{
    struct decompressor *decompressor = g_new0(struct decompressor, 1);

    decompressor->name = name;
    decompressor->context = ZSTD_createDCtx();
    return decompressor;
}

void decompressor_free(struct decompressor *decompressor)
{
    if (!decompressor)
        return;

    ZSTD_freeDCtx(decompressor->context);
    g_free(decompressor);
}

void decompressor_feed(struct decompressor *decompressor, const struct record *record)
{
    struct reader reader = reader_of(record->body);
    uint64_t size = record->type == RECORD_COMPRESSED2 ? reader_u64(&reader) : reader.left;
    struct bytes piece = reader_bytes(&reader, MIN(size, reader.left));

    decompressor->input = (ZSTD_inBuffer){.src = piece.data, .size = piece.size};
    decompressor->is_drained = piece.size == 0;
    decompressor->total_in += piece.size;
}

ssize_t decompressor_read(struct decompressor *decompressor, void *out, size_t size, GError **error)
{
    ZSTD_outBuffer output = {.dst = out, .size = size};
    ZSTD_inBuffer *input = &decompressor->input;

    while (!decompressor->is_drained && output.pos == 0) {
        size_t result = ZSTD_decompressStream(decompressor->context, &output, input);

        if (ZSTD_isError(result)) {
            fail(error, "%s is corrupt: its compressed data cannot be unpacked (%s)",
                 decompressor->name, ZSTD_getErrorName(result));
            return -1;
        }
        decompressor->is_drained = input->pos == input->size && output.pos < output.size;
    }

    decompressor->total_out += output.pos;
    if (decompressor->total_out > EXPANSION_ALLOWANCE + decompressor->total_in * MAX_EXPANSION) {
        fail(error, "%s is corrupt: its compressed data expands more than %d times",
             decompressor->name, MAX_EXPANSION);
        return -1;
    }
    return (ssize_t)output.pos;
}
