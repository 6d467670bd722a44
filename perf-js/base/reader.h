/*
 * The bounds-checked reader through which all untrusted bytes are read.
 *
 * A read past the end gives zeros or NULL, empties the reader and sets `failed`, so a parser can
 * read a whole structure and check once. Nothing needs to be aligned. Numbers are little-endian.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Bytes that something else owns. */
struct bytes {
    const uint8_t *data;
    size_t size;
};

struct reader {
    const uint8_t *next;
    size_t left;
    bool failed;
};

static inline struct reader reader_of(struct bytes bytes)
{
    return (struct reader){.next = bytes.data, .left = bytes.size};
}

static inline struct bytes reader_bytes(struct reader *reader, uint64_t size)
{
    if (size > reader->left) {
        reader->left = 0;
        reader->failed = true;
        return (struct bytes){0};
    }

    struct bytes taken = {reader->next, size};
    if (size) {
        reader->next += size;
        reader->left -= size;
    }
    return taken;
}

/* Takes `count` elements, guarding against overflow of their total size. */
static inline struct bytes reader_array(struct reader *reader, uint64_t count, size_t element_size)
{
    uint64_t size = 0;

    if (__builtin_mul_overflow(count, element_size, &size))
        size = UINT64_MAX;
    return reader_bytes(reader, size);
}

static inline void reader_skip(struct reader *reader, uint64_t size)
{
    reader_bytes(reader, size);
}

/* Fills `out` with the next `size` bytes, or with zeros if there are not enough. */
static inline bool reader_copy(struct reader *reader, void *out, size_t size)
{
    struct bytes taken = reader_bytes(reader, size);

    if (!taken.data) {
        memset(out, 0, size);
        return false;
    }

    memcpy(out, taken.data, size);
    return true;
}

#define READER_DEFINE_NUMBER(name, type)                                                           \
    static inline type name(struct reader *reader)                                                 \
    {                                                                                              \
        type value;                                                                                \
        reader_copy(reader, &value, sizeof value);                                                 \
        return value;                                                                              \
    }

READER_DEFINE_NUMBER(reader_u8, uint8_t)
READER_DEFINE_NUMBER(reader_u16, uint16_t)
READER_DEFINE_NUMBER(reader_u32, uint32_t)
READER_DEFINE_NUMBER(reader_u64, uint64_t)

/* Takes a string and its NUL. Gives "" if there is no NUL. */
static inline const char *reader_string(struct reader *reader)
{
    const uint8_t *end = reader->left ? memchr(reader->next, 0, reader->left) : NULL;
    struct bytes taken = reader_bytes(reader, end ? (size_t)(end - reader->next) + 1 : UINT64_MAX);

    return taken.data ? (const char *)taken.data : "";
}

/* An unsigned LEB128 number: seven bits a byte, low bits first. */
static inline uint64_t reader_uleb(struct reader *reader)
{
    uint64_t value = 0;

    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = reader_u8(reader);

        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return value;
    }

    reader_skip(reader, UINT64_MAX);
    return 0;
}

/* A reader of what follows `offset` in `bytes`. It has failed if the offset is past the end. */
static inline struct reader reader_at(struct bytes bytes, uint64_t offset)
{
    struct reader reader = reader_of(bytes);

    reader_skip(&reader, offset);
    return reader;
}

/* A part of `bytes`, or nothing if it does not lie inside them. */
static inline struct bytes bytes_slice(struct bytes bytes, uint64_t offset, uint64_t size)
{
    struct reader reader = reader_at(bytes, offset);

    return reader.failed ? (struct bytes){0} : reader_bytes(&reader, size);
}

static inline bool bytes_equal(struct bytes left, struct bytes right)
{
    return left.size == right.size && (!left.size || memcmp(left.data, right.data, left.size) == 0);
}

/* Element `index` of an array of 64-bit numbers, or 0 past its end. */
static inline uint64_t bytes_u64(struct bytes bytes, size_t index)
{
    uint64_t value = 0;

    if (index < bytes.size / sizeof value)
        memcpy(&value, bytes.data + index * sizeof value, sizeof value);
    return value;
}
