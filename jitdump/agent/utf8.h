/* From an engine's UTF-16 to the logs' UTF-8. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define MAX_UTF8_PER_UNIT 3

/*
 * Returns the size of the result. As in the names of V8's events, a lone surrogate takes three
 * bytes and NUL becomes a space.
 */
size_t utf8_encode(const uint16_t *units, size_t length, uint8_t *out);
