/* Appends fields in the wire format of Protocol Buffers. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* With no field number, as an element of a packed list. */
static inline void protobuf_varint(GString *message, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(message, (char)(value | 0x80));
    g_string_append_c(message, (char)value);
}

void protobuf_number(GString *message, unsigned field, uint64_t value);
void protobuf_string(GString *message, unsigned field, const char *text);

/* Appends `inner`, a message or a packed list, and empties it for the next one. */
void protobuf_nest(GString *message, unsigned field, GString *inner);
