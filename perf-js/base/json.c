#include "base/json.h"

#include <glib.h>

static void write_escaped(FILE *out, const char *text)
{
    g_autofree char *repaired =
        g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);

    for (const char *next = repaired ? repaired : text; *next; next++) {
        unsigned char byte = (unsigned char)*next;

        if (byte == '"' || byte == '\\') {
            putc_unlocked('\\', out);
            putc_unlocked(byte, out);
        } else if (byte == '\n') {
            fputs_unlocked("\\n", out);
        } else if (g_ascii_iscntrl(byte) || (byte == '<' && (next[1] == '/' || next[1] == '!'))) {
            fprintf(out, "\\u%04x", byte);
        } else {
            putc_unlocked(byte, out);
        }
    }
}

/* Keys and most names are plain ASCII to their end. */
static void write_quoted(FILE *out, const char *text)
{
    putc_unlocked('"', out);
    for (; g_ascii_isprint(*text) && *text != '"' && *text != '\\' && *text != '<'; text++)
        putc_unlocked(*text, out);
    if (*text)
        write_escaped(out, text);
    putc_unlocked('"', out);
}

static void break_line(const struct json *json, int depth)
{
    fprintf(json->out, "\n%*s", 2 * depth, "");
}

static void start_value(struct json *json, const char *key)
{
    if (json->needs_comma)
        putc_unlocked(',', json->out);
    if (json->depth > 0 && json->depth <= json->break_depth)
        break_line(json, json->depth);

    if (key) {
        write_quoted(json->out, key);
        putc_unlocked(':', json->out);
    }
    json->needs_comma = true;
}

static void open_container(struct json *json, const char *key, char bracket)
{
    start_value(json, key);
    putc_unlocked(bracket, json->out);
    json->depth++;
    json->needs_comma = false;
}

static void close_container(struct json *json, char bracket)
{
    if (json->needs_comma && json->depth <= json->break_depth)
        break_line(json, json->depth - 1);

    putc_unlocked(bracket, json->out);
    json->depth--;
    json->needs_comma = json->depth > 0;
    if (!json->depth)
        putc_unlocked('\n', json->out);
}

void json_open_object(struct json *json, const char *key)
{
    open_container(json, key, '{');
}

void json_close_object(struct json *json)
{
    close_container(json, '}');
}

void json_open_array(struct json *json, const char *key)
{
    open_container(json, key, '[');
}

void json_close_array(struct json *json)
{
    close_container(json, ']');
}

void json_string(struct json *json, const char *key, const char *value)
{
    if (!value) {
        json_null(json, key);
        return;
    }

    start_value(json, key);
    write_quoted(json->out, value);
}

/* Profiles hold millions of integers, and printf would take most of the time. */
void json_integer(struct json *json, const char *key, int64_t value)
{
    char digits[sizeof "-9223372036854775808"] = "";
    char *first = digits + sizeof digits - 1;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (value < 0)
        *--first = '-';

    start_value(json, key);
    while (*first)
        putc_unlocked(*first++, json->out);
}

void json_number(struct json *json, const char *key, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    start_value(json, key);
    fputs_unlocked(g_ascii_formatd(text, sizeof text, "%.10g", value), json->out);
}

void json_verbatim(struct json *json, const char *key, const char *text)
{
    start_value(json, key);
    fputs_unlocked(text, json->out);
}

void json_boolean(struct json *json, const char *key, bool value)
{
    json_verbatim(json, key, value ? "true" : "false");
}

void json_null(struct json *json, const char *key)
{
    json_verbatim(json, key, "null");
}

void json_integer_if(struct json *json, const char *key, int64_t value, bool known)
{
    if (known)
        json_integer(json, key, value);
    else
        json_null(json, key);
}

char *json_to_text(json_value_writer *write, const void *context, uint32_t item)
{
    char *text = NULL;
    size_t size = 0;
    struct json json = {.out = open_memstream(&text, &size)};

    if (!json.out)
        g_error("out of memory");

    write(&json, context, item);
    fclose(json.out);
    return g_strchomp(text);
}
