/* Bytes that grow. Once memory has run out, a buffer takes no more until it is emptied. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "agent/span.h"

/* It starts zeroed. */
struct buffer {
    char *data;
    size_t size;
    size_t capacity;
    bool has_failed;
};

static inline struct span buffer_bytes(const struct buffer *buffer)
{
    return (struct span){buffer->data, buffer->size};
}

void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_append_zeros(struct buffer *buffer, size_t size);

/* Keeps the memory. */
void buffer_empty(struct buffer *buffer);
void buffer_free(struct buffer *buffer);
