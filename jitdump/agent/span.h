/* Bytes that belong to someone else. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct span {
    const void *data;
    size_t size;
};

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

/* Whether all `size` bytes at `address` lie in the span. */
static inline bool span_holds(struct span span, uintptr_t address, size_t size)
{
    return size <= span.size && address - (uintptr_t)span.data <= span.size - size;
}

static inline bool span_starts_with(struct span span, const char *prefix)
{
    size_t size = strlen(prefix);

    return span.size >= size && memcmp(span.data, prefix, size) == 0;
}

static inline bool span_ends_with(struct span span, const char *suffix)
{
    size_t size = strlen(suffix);

    return span.size >= size &&
           memcmp((const char *)span.data + span.size - size, suffix, size) == 0;
}

static inline bool span_equals(struct span span, const char *text)
{
    return span.size == strlen(text) && span_starts_with(span, text);
}
