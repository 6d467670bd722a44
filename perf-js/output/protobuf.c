#include "output/protobuf.h"

#include <string.h>

#define WIRE_TYPE_BITS 3
#define WIRE_VARINT 0
#define WIRE_SIZED 2
#define LONGEST_VARINT 10

void protobuf_varint(GByteArray *message, uint64_t value)
{
    uint8_t bytes[LONGEST_VARINT];
    guint size = 0;

    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    g_byte_array_append(message, bytes, size);
}

void protobuf_number(GByteArray *message, unsigned field, uint64_t value)
{
    protobuf_varint(message, field << WIRE_TYPE_BITS | WIRE_VARINT);
    protobuf_varint(message, value);
}

static void append_sized(GByteArray *message, unsigned field, const void *data, size_t size)
{
    protobuf_varint(message, field << WIRE_TYPE_BITS | WIRE_SIZED);
    protobuf_varint(message, size);
    g_byte_array_append(message, data, (guint)size);
}

void protobuf_string(GByteArray *message, unsigned field, const char *text)
{
    append_sized(message, field, text, strlen(text));
}

void protobuf_nest(GByteArray *message, unsigned field, GByteArray *inner)
{
    append_sized(message, field, inner->data, inner->len);
    g_byte_array_set_size(inner, 0);
}
