/* Appends fields in the wire format of Protocol Buffers. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* With no field number, as an element of a packed list. */
void protobuf_varint(GByteArray *message, uint64_t value);

void protobuf_number(GByteArray *message, unsigned field, uint64_t value);
void protobuf_string(GByteArray *message, unsigned field, const char *text);

/* Appends `inner`, a message or a packed list, and empties it for the next one. */
void protobuf_nest(GByteArray *message, unsigned field, GByteArray *inner);
