#include "record/progress.h"

#include "base/units.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define UPDATE_INTERVAL (500 * NANOSECONDS_PER_MILLISECOND)

#define CLEAR_LINE "\r\033[K"
#define SAVE_TITLE "\033[22;2t"
#define RESTORE_TITLE "\033[23;2t"
#define TITLE_FORMAT "\033]2;%s\a"

struct progress progress_start(bool shares_terminal)
{
    const char *terminal = g_getenv("TERM");
    bool has_no_title = g_strcmp0(terminal, "linux") == 0;

    if (!isatty(STDERR_FILENO) || g_strcmp0(terminal, "dumb") == 0 ||
        (shares_terminal && has_no_title))
        return (struct progress){.place = PROGRESS_HIDDEN};
    return (struct progress){.place = shares_terminal ? PROGRESS_TITLE : PROGRESS_LINE};
}

void progress_update(struct progress *progress, uint64_t elapsed, uint64_t samples, uint64_t lost)
{
    if (progress->place == PROGRESS_HIDDEN || elapsed < progress->next_update)
        return;

    progress->next_update = elapsed + UPDATE_INTERVAL;
    if (tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;

    g_autofree char *text =
        g_strdup_printf("perf-js: %" PRIu64 " s, %" PRIu64 " samples, %" PRIu64 " lost",
                        elapsed / NANOSECONDS_PER_SECOND, samples, lost);

    if (progress->place == PROGRESS_LINE)
        fprintf(stderr, CLEAR_LINE "%s", text);
    else
        fprintf(stderr, "%s" TITLE_FORMAT, progress->is_shown ? "" : SAVE_TITLE, text);
    progress->is_shown = true;
}

void progress_clear(struct progress *progress)
{
    /* A terminal that cannot restore a title is left with none. */
    if (progress->is_shown && progress->place == PROGRESS_TITLE)
        fprintf(stderr, TITLE_FORMAT RESTORE_TITLE, "");
    else if (progress->is_shown)
        fputs(CLEAR_LINE, stderr);
    progress->is_shown = false;
}
