#include "base/progress.h"

#include "base/terminal.h"

#include <stdio.h>
#include <unistd.h>

#define UPDATE_INTERVAL (500 * G_TIME_SPAN_MILLISECOND)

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
    return (struct progress){.place = shares_terminal ? PROGRESS_TITLE : PROGRESS_LINE,
                             .next_update = g_get_monotonic_time() + UPDATE_INTERVAL};
}

void progress_update(struct progress *progress, const char *format, ...)
{
    if (progress->place == PROGRESS_HIDDEN || g_get_monotonic_time() < progress->next_update)
        return;

    progress->next_update = g_get_monotonic_time() + UPDATE_INTERVAL;
    if (tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;

    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    /* A line that wrapped could not be cleared. */
    int length = (int)MIN(strlen(text), terminal_width(stderr) - 1);

    if (progress->place == PROGRESS_LINE)
        fprintf(stderr, CLEAR_LINE "%.*s", length, text);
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
