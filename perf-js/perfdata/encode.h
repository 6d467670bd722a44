/* Typed events to records, in the layout of own_recording.h: the reverse of record.h. */
#pragma once

#include "perfdata/event.h"

#include <glib.h>
#include <linux/perf_event.h>

#define ENCODED_SAMPLE_TYPE                                                                        \
    (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |                \
     PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_WEIGHT)

/* How many entries of both chains together fit in a record, whose size has 16 bits. */
#define ENCODED_CHAIN_LIMIT 8000

static inline uint64_t encoded_source_id(uint32_t source)
{
    return (uint64_t)source + 1;
}

/* Appends one record. A sample's registers, stack bytes and payload are left out. */
void encode_event(GByteArray *out, const struct event *event);

/* Starts a record, and gives its offset for encode_end(), which fills in its size. */
size_t encode_begin(GByteArray *out, uint32_t type, uint16_t misc);
void encode_end(GByteArray *out, size_t start);

static inline void encode_bytes(GByteArray *out, const void *data, size_t size)
{
    g_byte_array_append(out, data, (guint)size);
}

static inline void encode_u32(GByteArray *out, uint32_t value)
{
    encode_bytes(out, &value, sizeof value);
}

static inline void encode_u64(GByteArray *out, uint64_t value)
{
    encode_bytes(out, &value, sizeof value);
}

/* Text and at least one NUL, in a multiple of 8 bytes. */
size_t encoded_text_size(const char *text);
void encode_text(GByteArray *out, const char *text);
