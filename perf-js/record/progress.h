/* Shows on standard error how a recording is going, if that is a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    enum {
        PROGRESS_HIDDEN,
        PROGRESS_LINE,
        PROGRESS_TITLE
    } place;
    bool is_shown;
    uint64_t next_update;
};

/* A program that shares the terminal owns its screen, so then the window's title is used. */
struct progress progress_start(bool shares_terminal);

void progress_update(struct progress *progress, uint64_t elapsed, uint64_t samples, uint64_t lost);

/* Takes it away, until the next update. */
void progress_clear(struct progress *progress);
