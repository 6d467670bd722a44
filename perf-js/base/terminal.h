/* Fits text to a terminal. Files and pipes get whole lines, which are easier to search. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

#define UNLIMITED_WIDTH SIZE_MAX

/* In columns, or UNLIMITED_WIDTH if the stream is not a terminal that tells. */
size_t terminal_width(FILE *stream);

/*
 * Writes a line, broken at spaces to fit the terminal, and indents its continuations by `indent`.
 * A word is never split, so that a path can be copied. Any text is safe to put in.
 */
void write_wrapped(FILE *out, size_t indent, const char *format, ...) G_GNUC_PRINTF(3, 4);
