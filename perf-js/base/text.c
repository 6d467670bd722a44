#include "base/text.h"

#define MAX_NUMBER_DIGITS 9
#define STRING_BLOCK_SIZE (1 << 16)

/* GLib's own table of interned strings takes quadratic memory. */
const char *string_intern(const char *string)
{
    static GStringChunk *strings;

    if (!strings)
        strings = g_string_chunk_new(STRING_BLOCK_SIZE);
    return g_string_chunk_insert_const(strings, string);
}

const char *text_intern(struct bytes text)
{
    if (!text.size)
        return string_intern("");

    g_autofree char *valid = g_utf8_make_valid((const char *)text.data, (gssize)text.size);
    return string_intern(valid);
}

bool text_take_prefix(struct bytes *text, const char *prefix)
{
    size_t size = strlen(prefix);

    if (!text->data || size > text->size || memcmp(text->data, prefix, size) != 0)
        return false;

    text->data += size;
    text->size -= size;
    return true;
}

bool text_take_suffix(struct bytes *text, const char *suffix)
{
    size_t size = strlen(suffix);

    if (!text->data || size > text->size ||
        memcmp(text->data + text->size - size, suffix, size) != 0)
        return false;

    text->size -= size;
    return true;
}

struct bytes text_take_line(struct bytes *text)
{
    const uint8_t *end = text->size ? memchr(text->data, '\n', text->size) : NULL;
    struct bytes line = {text->data, end ? (size_t)(end - text->data) : text->size};

    *text = bytes_slice(*text, line.size + 1, text->size - line.size - 1);
    text_take_suffix(&line, "\r");
    return line;
}

bool text_take_trailing_number(struct bytes *text, char separator, int32_t *number)
{
    size_t start = text->size;

    while (start > 0 && g_ascii_isdigit(text->data[start - 1]))
        start--;

    size_t digits = text->size - start;
    if (!digits || digits > MAX_NUMBER_DIGITS || !start ||
        text->data[start - 1] != (uint8_t)separator)
        return false;

    *number = 0;
    for (size_t i = start; i < text->size; i++)
        *number = *number * 10 + (text->data[i] - '0');

    text->size = start - 1;
    return true;
}

/* Besides control codes, these reorder or break the line that they are on. */
static bool disturbs_terminal(gunichar character)
{
    bool separates_or_overrides = character >= 0x2028 && character <= 0x202e;
    bool isolates = character >= 0x2066 && character <= 0x2069;

    return g_unichar_iscntrl(character) || separates_or_overrides || isolates;
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_sized_new(strlen(valid));

    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);

        if (character == '\n')
            g_string_append(printable, "\\n");
        else if (character == '\t')
            g_string_append(printable, "\\t");
        else if (disturbs_terminal(character))
            g_string_append_printf(printable, "\\u%04x", character);
        else
            g_string_append_unichar(printable, character);
    }

    return g_string_free(printable, FALSE);
}

size_t text_width(const char *text)
{
    size_t width = 0;

    for (const char *next = text; *next; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);

        if (!g_unichar_iszerowidth(character))
            width += g_unichar_iswide(character) ? 2 : 1;
    }

    return width;
}
