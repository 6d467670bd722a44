/* Finds places in UTF-8 text the way JavaScript counts them: by its line ends, in UTF-16 units. */
#pragma once

#include "base/reader.h"
#include "base/text.h"

#include <glib.h>

#define NO_OFFSET SIZE_MAX

/* Both count from 0, as in a source map. */
struct place {
    int32_t line;
    int32_t column;
};

struct text_index {
    struct bytes text;
    GArray *lines;     /* where each starts, in units; and then where one more would */
    GArray *landmarks; /* how many units come before each block of bytes */
};

/* The text must outlive the index, and be smaller than 2 GB. */
void text_index_init(struct text_index *index, struct bytes text);

/* Clearing a zeroed one does nothing. */
void text_index_clear(struct text_index *index);

/* The offset in bytes, or NO_OFFSET if the text has no such place. A line's end is a place. */
size_t text_index_offset(const struct text_index *index, struct place place);

/* A line's text without its end. Its data is NULL if there is no such line. */
struct bytes text_index_line(const struct text_index *index, int32_t line);

/* Whether the byte can be part of an identifier, a keyword or a number. */
static inline bool is_word_byte(uint8_t byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || byte == '#' || byte >= 0x80;
}

/* The byte at `offset`, or 0 outside the text. */
static inline uint8_t byte_at(struct bytes text, size_t offset)
{
    return offset < text.size ? text.data[offset] : 0;
}

/* True for LF, a lone CR, and the last byte of U+2028 and U+2029. `offset` is in the text. */
static inline bool byte_ends_line(struct bytes text, size_t offset)
{
    uint8_t byte = text.data[offset];

    if ((byte | 1) == 0xa9)
        return byte_at(text, offset - 1) == 0x80 && byte_at(text, offset - 2) == 0xe2;
    return byte == '\n' || (byte == '\r' && byte_at(text, offset + 1) != '\n');
}

/* A character's units are counted at its first byte. */
static inline uint32_t utf16_units_of(uint8_t byte)
{
    return ((byte & 0xc0) != 0x80) + (byte >= 0xf0);
}
