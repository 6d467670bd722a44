#include "agent/buffer.h"

#include <stdlib.h>

/* Returns `size` more bytes, or NULL. */
static void *extend(struct buffer *buffer, size_t size)
{
    if (buffer->has_failed)
        return NULL;

    if (!buffer->data || size > buffer->capacity - buffer->size) {
        size_t capacity = 2 * (buffer->size + size) + 1;
        char *data = realloc(buffer->data, capacity);

        buffer->has_failed = !data;
        if (!data)
            return NULL;
        buffer->data = data;
        buffer->capacity = capacity;
    }

    buffer->size += size;
    return buffer->data + buffer->size - size;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    void *room = extend(buffer, size);

    if (room)
        memcpy(room, data, size);
}

void buffer_append_zeros(struct buffer *buffer, size_t size)
{
    void *room = extend(buffer, size);

    if (room)
        memset(room, 0, size);
}

void buffer_empty(struct buffer *buffer)
{
    buffer->size = 0;
    buffer->has_failed = false;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
}
