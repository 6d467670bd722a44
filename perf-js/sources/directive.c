#include "sources/directive.h"

#include "base/text.h"

static struct bytes trim(struct bytes text)
{
    while (text.size && g_ascii_isspace(text.data[text.size - 1]))
        text.size--;
    while (text.size && g_ascii_isspace(*text.data))
        text = bytes_slice(text, 1, text.size - 1);
    return text;
}

static struct bytes take_last_line(struct bytes *text)
{
    const uint8_t *newline = memrchr(text->data, '\n', text->size);
    size_t start = newline ? (size_t)(newline - text->data) : 0;
    struct bytes line = bytes_slice(*text, start, text->size - start);

    text->size = start;
    return trim(line);
}

static bool take_opening(struct bytes *comment)
{
    return text_take_prefix(comment, "//") ||
           (text_take_prefix(comment, "/*") && text_take_suffix(comment, "*/"));
}

static struct bytes value_of(struct bytes comment, const char *key)
{
    if (!take_opening(&comment) ||
        !(text_take_prefix(&comment, "# ") || text_take_prefix(&comment, "@ ")) ||
        !text_take_prefix(&comment, key) || !text_take_prefix(&comment, "="))
        return (struct bytes){0};
    return trim(comment);
}

/* A quote after the comment's start means that it is only part of a string. */
static struct bytes value_after_code(struct bytes line, const char *key)
{
    const size_t opening_size = strlen("//# ");

    for (size_t i = line.size; i-- > 0 && !strchr("\"'`", line.data[i]);) {
        if (line.data[i] != (uint8_t)*key || i < opening_size)
            continue;

        size_t start = i - opening_size;
        struct bytes value = value_of(bytes_slice(line, start, line.size - start), key);

        if (value.size)
            return value;
    }
    return (struct bytes){0};
}

struct bytes script_directive(struct bytes text, const char *key)
{
    while (text.size) {
        struct bytes line = take_last_line(&text);
        struct bytes value = value_of(line, key);
        struct bytes inside = line;

        if (value.size)
            return value;
        if (line.size && !take_opening(&inside))
            return value_after_code(line, key);
    }
    return (struct bytes){0};
}
