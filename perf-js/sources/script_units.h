/* Between the UTF-8 of files and the UTF-16 units that an engine counts. */
#pragma once

#include "base/reader.h"
#include "format/script_source.h"

#include <glib.h>

/* Bytes that are not UTF-8 become U+FFFD. Use g_free on the result's units. */
struct script_source script_units_decode(struct bytes text);

/* A lone surrogate becomes U+FFFD, so offsets stay the same. Use g_bytes_unref. */
GBytes *script_units_encode(struct script_source source);
