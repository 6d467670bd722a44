/* Short pieces of source files, by line and column. Each file is scanned once. */
#pragma once

#include "profile/profile.h"

struct excerpts;

struct excerpts *excerpts_new(void);
void excerpts_free(struct excerpts *excerpts);

/* Whether the line is too long to be given whole, as in minified code. */
bool excerpts_line_is_long(struct excerpts *excerpts, struct bytes source, int32_t line);

/* The line, or of a long one a window with a mark at the column. NULL if there is none. Use g_free.
 */
char *excerpts_text(struct excerpts *excerpts, struct bytes source,
                    struct source_position position);
