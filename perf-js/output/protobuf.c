#include "output/protobuf.h"

#include <string.h>

#define WIRE_TYPE_BITS 3
#define WIRE_VARINT 0
#define WIRE_SIZED 2

void protobuf_number(GString *message, unsigned field, uint64_t value)
{
    protobuf_varint(message, field << WIRE_TYPE_BITS | WIRE_VARINT);
    protobuf_varint(message, value);
}

static void append_sized(GString *message, unsigned field, const void *data, size_t size)
{
    protobuf_varint(message, field << WIRE_TYPE_BITS | WIRE_SIZED);
    protobuf_varint(message, size);
    g_string_append_len(message, data, (gssize)size);
}

void protobuf_string(GString *message, unsigned field, const char *text)
{
    append_sized(message, field, text, strlen(text));
}

void protobuf_nest(GString *message, unsigned field, GString *inner)
{
    append_sized(message, field, inner->str, inner->len);
    g_string_truncate(inner, 0);
}
