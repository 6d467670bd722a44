/* The records of one input in the order of the file, with compressed ones unpacked. */
#pragma once

#include "perfdata/chunk.h"
#include "perfdata/input.h"
#include "perfdata/record.h"

#define UNKNOWN_END UINT64_MAX

/* Where an input keeps its records. */
struct record_range {
    struct input *input;
    uint64_t start;
    uint64_t end;       /* or UNKNOWN_END */
    bool is_unfinished; /* perf died, so anything may follow the last record */
};

struct record_stream;

/* `warnings` may be NULL. */
struct record_stream *record_stream_new(const struct record_range *range, struct chunk_pool *pool,
                                        struct warnings *warnings);
void record_stream_free(struct record_stream *stream);

/*
 * Gives the next record and the chunk that holds it. The record lasts until the next call, or as
 * long as a reference to the chunk. False means the end, or a failure if `error` is set.
 */
bool record_stream_next(struct record_stream *stream, struct record *record, struct chunk **chunk,
                        GError **error);

/* Whether any record so far was compressed. */
bool record_stream_is_compressed(const struct record_stream *stream);

/* Adds the one warning for an input that stops short. */
void warn_of_cut(struct warnings *warnings, const struct input *input);
