#include "output/text_parts.h"

#include "base/text.h"
#include "sources/url.h"

char *duration_text(uint64_t ns)
{
    double ms = (double)ns / (double)NANOSECONDS_PER_MILLISECOND;

    return ms < 1000 ? g_strdup_printf("%.1f ms", ms) : g_strdup_printf("%.2f s", ms / 1000);
}

static const char *current_folder(void)
{
    static const char *folder;

    if (!folder)
        folder = g_get_current_dir();
    return folder;
}

char *source_text(const char *url, struct source_position position)
{
    g_autofree char *file = url_to_path(url);
    const char *folder = current_folder();
    const char *path = file ? file : url;

    if (g_str_has_prefix(path, folder) && path[strlen(folder)] == '/')
        path += strlen(folder) + 1;
    if (!*path && position.line)
        path = "(eval)";

    if (!position.line)
        return g_strdup(path);
    if (!position.column)
        return g_strdup_printf("%s:%d", path, position.line);
    return g_strdup_printf("%s:%d:%d", path, position.line, position.column);
}

char *bytecode_text(const struct frame *frame)
{
    const char *opcode = frame->opcode ? frame->opcode : "";

    if (frame->offset == NO_BYTECODE)
        return g_strdup(opcode);
    if (frame->offset == frame->end_offset)
        return g_strdup_printf("bc#%d %s", frame->offset, opcode);
    return g_strdup_printf("bc#%d..%d %s", frame->offset, frame->end_offset, opcode);
}

void write_line(FILE *out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *printable = text_printable(line);
    fprintf(out, "%s\n", printable);
}
