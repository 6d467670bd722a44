/* Names and other text that come from the profiled program. */
#pragma once

#include "base/reader.h"

#include <glib.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/*
 * The one copy of a text, which lives until the program ends, so equal texts have equal pointers.
 * It is valid UTF-8: other bytes become U+FFFD. Only the main thread may intern.
 */
const char *text_intern(struct bytes text);

/* The same for a string that is known to be valid UTF-8. */
const char *string_intern(const char *string);

static inline struct bytes bytes_of_string(const char *string)
{
    return (struct bytes){(const uint8_t *)string, strlen(string)};
}

/* Removes `prefix` from the front of `text`, if it is there. */
bool text_take_prefix(struct bytes *text, const char *prefix);

/* Removes `suffix` from the end of `text`, if it is there. */
bool text_take_suffix(struct bytes *text, const char *suffix);

/* Removes the first line from `text`, and gives it without its LF or CRLF. */
struct bytes text_take_line(struct bytes *text);

/* Removes `separator` and the decimal number after it from the end of `text`, if they are there. */
bool text_take_trailing_number(struct bytes *text, char separator, int32_t *number);

/* A copy that is safe on a terminal: control characters become escapes such as \n. Use g_free. */
char *text_printable(const char *text);

/* How many terminal columns a printable text takes. */
size_t text_width(const char *text);
