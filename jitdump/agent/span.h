/* Bytes that belong to someone else. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct span {
    const void *data;
    size_t size;
};

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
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
