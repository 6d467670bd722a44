/* Copies a string out of V8's heap, in any of its representations. */
#pragma once

#include "v8/heap.h"

#define HEAP_STRING_MAX_LENGTH 16384U /* in UTF-16 units; the rest is cut off */

/* Gives the string as UTF-8, valid until the next call. Fails for any other kind of object. */
bool heap_string(const struct heap_reader *reader, tagged string, struct span *text);
