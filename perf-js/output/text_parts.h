/* Pieces that the outputs for people share. */
#pragma once

#include "base/terminal.h"
#include "output/table.h"
#include "profile/summary.h"

/* Where the text starts in a heading's line, after a label such as "Samples". */
#define HEADING_INDENT 10

/* Such as "12.3 ms" or "4.56 s". Use g_free. */
char *duration_text(uint64_t ns);

/* Such as "src/a.js:12:5", relative to the current folder where that is possible. Use g_free. */
char *source_text(const char *url, struct source_position position);

/* Such as "bc#7 Add", "bc#7..9 Add Div" or "(entry)". Use g_free. */
char *bytecode_text(const struct frame *frame);

/* Writes one line of a report, however long. Any text is safe to put in. */
void write_line(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
