#include "base/terminal.h"

#include "base/text.h"

#include <sys/ioctl.h>

size_t terminal_width(FILE *stream)
{
    struct winsize size;

    if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col)
        return size.ws_col;
    return UNLIMITED_WIDTH;
}

void write_wrapped(FILE *out, size_t indent, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *printable = text_printable(text);
    g_autoptr(GString) lines = g_string_new(NULL);
    size_t width = terminal_width(out);
    size_t column = 0;

    for (const char *next = printable; *next;) {
        size_t gap = strspn(next, " ");
        size_t length = strcspn(next + gap, " ");
        g_autofree char *word = g_strndup(next + gap, length);

        next += gap + length;
        if (column > indent && column + gap + text_width(word) > width) {
            g_string_append_c(lines, '\n');
            column = 0;
            gap = indent;
        }

        g_string_append_printf(lines, "%*s%s", (int)gap, "", word);
        column += gap + text_width(word);
    }

    /* In one piece, because standard error has no buffer and may be shared. */
    g_string_append_c(lines, '\n');
    fputs(lines->str, out);
}
