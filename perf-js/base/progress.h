/* Shows on standard error how a long job is going, if that is a terminal. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct progress {
    enum {
        PROGRESS_HIDDEN,
        PROGRESS_LINE,
        PROGRESS_TITLE
    } place;
    bool is_shown;
    int64_t next_update;
};

/* A program that shares the terminal owns its screen, so then the window's title is used. */
struct progress progress_start(bool shares_terminal);

/* Shows the text twice a second at most, and not in the first half second. */
void progress_update(struct progress *progress, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes it away, until the next update. */
void progress_clear(struct progress *progress);
