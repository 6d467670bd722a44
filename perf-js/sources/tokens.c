#include "sources/tokens.h"

#include "base/text.h"

/* Keeps a long line with many a "/[" from taking quadratic time. */
#define MAX_REGEXP_SIZE 1024

struct token token_at(const struct tokens *tokens, int32_t index)
{
    if (index < 0 || (guint)index >= tokens->items->len)
        return (struct token){.partner = NO_TOKEN, .parent = NO_TOKEN};
    return g_array_index(tokens->items, struct token, index);
}

struct bytes token_text(const struct tokens *tokens, int32_t index)
{
    struct token token = token_at(tokens, index);

    return bytes_slice(tokens->text, token.start, token.size);
}

bool token_is(const struct tokens *tokens, int32_t index, const char *choices)
{
    struct bytes text = token_text(tokens, index);

    while (*choices) {
        size_t size = strcspn(choices, " ");

        if (bytes_equal(text, (struct bytes){(const uint8_t *)choices, size}))
            return true;
        choices += size + (choices[size] == ' ');
    }
    return false;
}

int32_t tokens_find(const struct tokens *tokens, size_t offset)
{
    int32_t index = 0;

    for (int32_t high = (int32_t)tokens->items->len; index < high;) {
        int32_t middle = index + (high - index) / 2;
        struct token token = token_at(tokens, middle);

        if (token.start + token.size <= offset)
            index = middle + 1;
        else
            high = middle;
    }
    return index;
}

/* Each of these takes the offset of something's first byte, and gives the one after its last. */

static size_t skip_past(struct bytes text, size_t offset, const char *end)
{
    const uint8_t *found = memmem(text.data + offset, text.size - offset, end, strlen(end));

    return found ? (size_t)(found - text.data) + strlen(end) : text.size;
}

static size_t skip_line(struct bytes text, size_t offset)
{
    while (offset < text.size && !byte_ends_line(text, offset))
        offset++;
    return MIN(offset + 1, text.size);
}

static size_t wide_space_size(struct bytes text, size_t offset)
{
    static const char *const spaces[] = {"\u00a0", "\u2028", "\u2029", BYTE_ORDER_MARK};

    for (size_t i = 0; i < G_N_ELEMENTS(spaces); i++) {
        struct bytes space = bytes_of_string(spaces[i]);

        if (bytes_equal(bytes_slice(text, offset, space.size), space))
            return space.size;
    }
    return 0;
}

/* One space or comment, if there is one. */
static size_t skip_blank(struct bytes text, size_t offset)
{
    uint8_t byte = text.data[offset];

    if (byte == '/' && byte_at(text, offset + 1) == '/')
        return skip_line(text, offset);
    if (byte == '/' && byte_at(text, offset + 1) == '*')
        return skip_past(text, offset + 2, "*/");
    return offset + (byte < 0x80 ? byte <= ' ' : wide_space_size(text, offset));
}

static size_t skip_word(struct bytes text, size_t offset)
{
    while (is_word_byte(byte_at(text, offset)) &&
           (text.data[offset] < 0x80 || !wide_space_size(text, offset)))
        offset++;
    return offset;
}

static size_t skip_string(struct bytes text, size_t offset)
{
    uint8_t quote = text.data[offset++];

    while (offset < text.size && text.data[offset] != quote && !byte_ends_line(text, offset))
        offset += text.data[offset] == '\\' ? 2 : 1;
    return MIN(offset + 1, text.size);
}

/* Up to the end of the template, or to the "${" of its next expression. */
static size_t skip_template_piece(struct bytes text, size_t offset)
{
    for (offset++; offset < text.size && text.data[offset] != '`'; offset++) {
        if (text.data[offset] == '$' && byte_at(text, offset + 1) == '{')
            return offset + 2;
        offset += text.data[offset] == '\\';
    }
    return MIN(offset + 1, text.size);
}

static size_t skip_regexp(struct bytes text, size_t start)
{
    size_t limit = MIN(text.size, start + MAX_REGEXP_SIZE);
    bool is_in_class = false;

    for (size_t i = start + 1; i < limit && !byte_ends_line(text, i); i++) {
        if (text.data[i] == '/' && !is_in_class)
            return i + 1;

        is_in_class = text.data[i] == '[' || (is_in_class && text.data[i] != ']');
        i += text.data[i] == '\\';
    }
    return start + 1;
}

static bool may_begin_regexp(const struct tokens *tokens)
{
    int32_t last = (int32_t)tokens->items->len - 1;

    if (token_at(tokens, last).kind == TOKEN_OTHER)
        return !token_is(tokens, last, ") ] } <");
    return last < 0 || token_is(tokens, last, "return typeof case in of void yield await else");
}

static struct token read_token(const struct tokens *tokens, size_t start, bool is_in_template)
{
    struct bytes text = tokens->text;
    uint8_t byte = text.data[start];
    enum token_kind kind = TOKEN_OTHER;
    size_t end = start + 1;

    if (is_word_byte(byte)) {
        kind = TOKEN_WORD;
        end = skip_word(text, start);
    } else if (byte == '"' || byte == '\'') {
        kind = TOKEN_STRING;
        end = skip_string(text, start);
    } else if (byte == '`' || (byte == '}' && is_in_template)) {
        end = skip_template_piece(text, start);
    } else if (byte == '/' && may_begin_regexp(tokens)) {
        end = skip_regexp(text, start);
    } else if (byte == '=' && byte_at(text, end) == '>') {
        end++;
    }

    return (struct token){(uint32_t)start, (uint32_t)(end - start), NO_TOKEN, NO_TOKEN, kind};
}

static bool is_one_of(uint8_t byte, const char *choices)
{
    return byte && strchr(choices, byte);
}

void tokens_init(struct tokens *tokens, struct bytes text)
{
    int32_t open = NO_TOKEN;

    *tokens = (struct tokens){text, g_array_new(FALSE, FALSE, sizeof(struct token))};

    for (size_t offset = 0; offset < text.size;) {
        size_t after_blank = skip_blank(text, offset);

        if (after_blank > offset) {
            offset = after_blank;
            continue;
        }

        /* A piece of a template closes and opens like a bracket, and only it is longer than one. */
        struct token token = read_token(tokens, offset, token_at(tokens, open).size > 1);
        int32_t index = (int32_t)tokens->items->len;
        bool is_other = token.kind == TOKEN_OTHER;

        if (is_other && open != NO_TOKEN && is_one_of(text.data[offset], ")]}")) {
            g_array_index(tokens->items, struct token, open).partner = index;
            token.partner = open;
            open = token_at(tokens, open).parent;
        }

        token.parent = open;
        g_array_append_val(tokens->items, token);
        offset += token.size;

        if (is_other && is_one_of(text.data[offset - 1], "([{"))
            open = index;
    }
}

void tokens_clear(struct tokens *tokens)
{
    g_clear_pointer(&tokens->items, g_array_unref);
}
