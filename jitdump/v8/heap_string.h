/* Copies a string out of V8's heap, in any of its representations. */
#pragma once

#include "agent/utf8.h"
#include "format/script_source.h"
#include "v8/heap.h"

#define HEAP_STRING_MAX_LENGTH 16384U /* in UTF-16 units; the rest is cut off */

struct string_buffer {
    uint8_t bytes[HEAP_STRING_MAX_LENGTH * MAX_UTF8_PER_UNIT];
};

/* Gives the string as UTF-8 in `buffer`, or nothing for any other kind of object. */
struct span heap_string(const struct heap_reader *reader, tagged string,
                        struct string_buffer *buffer);

/*
 * Gives all of a string's units, or none for any other kind of object. They stay in the heap if
 * they are in one piece. Otherwise they are joined in `*copy`, which the caller frees.
 */
struct script_source heap_string_units(const struct heap_reader *reader, tagged string,
                                       uint16_t **copy);
