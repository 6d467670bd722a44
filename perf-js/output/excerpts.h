/* Lines of source text. A long line, as in minified code, is shown in windows around positions. */
#pragma once

#include "profile/profile.h"

/* Each source is valid UTF-8, and must outlive this. */
struct excerpts;

struct window {
    char *lead;        /* what comes just before the position, and a mark. Use g_free. */
    struct bytes rest; /* of the line */
};

struct excerpts *excerpts_new(void);
void excerpts_free(struct excerpts *excerpts);

/* Without its line end. Its data is NULL if the source has no such line. */
struct bytes excerpts_line(struct excerpts *excerpts, struct bytes source, int32_t line);

/* The position's line must exist. Without a column, the window is at its start and has no mark. */
struct window excerpts_window(struct excerpts *excerpts, struct bytes source,
                              struct source_position position);

bool line_is_long(struct bytes line);
struct bytes first_characters(struct bytes text, size_t count);
