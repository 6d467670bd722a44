#include "sources/function_name.h"

#include "base/text.h"

/* How far to look for the parts of a head. A group in brackets is one step. */
#define MAX_HEAD_STEPS 8
#define MAX_TYPE_STEPS 64

#define STATEMENT_KEYWORDS "if for while switch catch with"
#define KEYWORDS_BEFORE_EXPRESSION "async return default yield await else case void new of in"

static bool is_word(const struct tokens *tokens, int32_t index)
{
    return token_at(tokens, index).kind == TOKEN_WORD;
}

/* The other end of the group that `index` begins (step 1) or ends (step -1); otherwise `index`. */
static int32_t cross_brackets(const struct tokens *tokens, int32_t index, int step)
{
    int32_t partner = token_at(tokens, index).partner;

    return partner != NO_TOKEN && (partner > index) == (step > 0) ? partner : index;
}

/* The same, also for type parameters. */
static int32_t cross_group(const struct tokens *tokens, int32_t index, int step)
{
    int depth = 0;

    if (!token_is(tokens, index, step > 0 ? "<" : ">"))
        return cross_brackets(tokens, index, step);

    for (int32_t i = index, steps = 0; steps < MAX_TYPE_STEPS; steps++) {
        depth += token_is(tokens, i, "<") - token_is(tokens, i, ">");
        if (!depth)
            return i;
        i = cross_brackets(tokens, i, step) + step;
    }
    return index;
}

/* An identifier, or a property's name in quotes. */
static const char *key_at(const struct tokens *tokens, int32_t index)
{
    struct bytes text = token_text(tokens, index);

    if (token_at(tokens, index).kind == TOKEN_STRING && text.size > 2)
        return text_intern(bytes_slice(text, 1, text.size - 2));
    return is_word(tokens, index) ? text_intern(text) : NULL;
}

/* The variable or field whose type annotation ends at `last`, or NO_TOKEN. */
static int32_t find_annotated(const struct tokens *tokens, int32_t last)
{
    int32_t index = last;

    for (int steps = 0; steps < MAX_TYPE_STEPS && !token_is(tokens, index, ":"); steps++) {
        if (index < 0 || token_is(tokens, index, "; , = { ( const let var"))
            return NO_TOKEN;

        index = cross_group(tokens, index, -1) - 1;

        /* Nothing joins the two, so a statement without a semicolon has ended here. */
        if (is_word(tokens, index + 1) && !token_is(tokens, index, ": . | & => typeof keyof"))
            return NO_TOKEN;
    }

    int32_t name = index - 1 - token_is(tokens, index - 1, "? !");

    if (!token_is(tokens, index, ":") || !is_word(tokens, name) ||
        token_is(tokens, name, "default") || token_is(tokens, name - 1, "case . ?"))
        return NO_TOKEN;
    return name;
}

/* As V8 does, this makes "Shape.area" of "Shape.prototype.area". */
static const char *name_of_target(const struct tokens *tokens, int32_t last)
{
    int32_t annotated = find_annotated(tokens, last);
    int32_t first = last;

    if (annotated != NO_TOKEN)
        return key_at(tokens, annotated);
    if (!is_word(tokens, last))
        return NULL;

    while (token_is(tokens, first - 1, ".") && is_word(tokens, first - 2))
        first -= 2;

    g_autoptr(GString) name = g_string_new(NULL);
    for (int32_t i = first; i <= last; i += 2) {
        if (i == last || !token_is(tokens, i, "this prototype"))
            g_string_append_printf(name, "%s%s", name->len ? "." : "", key_at(tokens, i));
    }
    return string_intern(name->str);
}

/* The name that an anonymous function or class gets from what comes before it. */
static const char *name_from_context(const struct tokens *tokens, int32_t before)
{
    if (token_is(tokens, before, "async"))
        before--;

    if (token_is(tokens, before, "="))
        return name_of_target(tokens, before - 1);
    if (token_is(tokens, before, ":") && token_is(tokens, before - 2, "{ ,"))
        return key_at(tokens, before - 1);
    return token_is(tokens, before, "default") ? key_at(tokens, before) : NULL;
}

static const char *name_of_class(const struct tokens *tokens, int32_t keyword)
{
    if (is_word(tokens, keyword + 1) && !token_is(tokens, keyword + 1, "extends implements"))
        return key_at(tokens, keyword + 1);
    return name_from_context(tokens, keyword - 1);
}

static const char *name_of_constructor(const struct tokens *tokens, int32_t keyword)
{
    int32_t index = token_at(tokens, keyword).parent - 1;

    for (int steps = 0; steps < MAX_TYPE_STEPS && index >= 0; steps++) {
        if (token_is(tokens, index, "class"))
            return name_of_class(tokens, index);
        if (token_is(tokens, index, "; = { } ( :"))
            break;
        index = cross_group(tokens, index, -1) - 1;
    }
    return NULL;
}

static const char *name_of_method(const struct tokens *tokens, int32_t key)
{
    const char *name = key_at(tokens, key);

    if (token_is(tokens, key, "constructor"))
        return name_of_constructor(tokens, key);
    if (!name || !token_is(tokens, key - 1, "get set"))
        return name;

    g_autofree char *accessor = g_strconcat(key_at(tokens, key - 1), " ", name, NULL);
    return string_intern(accessor);
}

static const char *name_before_parameters(const struct tokens *tokens, int32_t open)
{
    int32_t after = cross_brackets(tokens, open, 1) + 1;
    int32_t before = open - 1;

    if (!token_is(tokens, after, "{ => :"))
        return NULL;
    if (token_is(tokens, before, ">"))
        before = cross_group(tokens, before, -1) - 1;
    if (token_is(tokens, before, "*"))
        before--;

    if (token_is(tokens, before, "function"))
        return name_from_context(tokens, before - 1);

    bool may_be_member = token_at(tokens, before).kind != TOKEN_OTHER &&
                         !token_is(tokens, before, STATEMENT_KEYWORDS) &&
                         !token_is(tokens, before - 1, ". ?");
    bool is_arrow =
        token_is(tokens, after, "=>") ||
        (token_is(tokens, after, ":") && token_is(tokens, before, KEYWORDS_BEFORE_EXPRESSION));

    return may_be_member && !is_arrow ? name_of_method(tokens, before)
                                      : name_from_context(tokens, before);
}

const char *function_name_at(const struct tokens *tokens, size_t offset)
{
    int32_t index = tokens_find(tokens, offset);

    for (int steps = 0; steps < MAX_HEAD_STEPS; steps++) {
        if (token_is(tokens, index, "("))
            return name_before_parameters(tokens, index);
        if (token_is(tokens, index, "class") && !token_is(tokens, index + 1, "( :"))
            return name_of_class(tokens, index);
        if (is_word(tokens, index) && token_is(tokens, index + 1, "=>"))
            return name_from_context(tokens, index - 1);

        if (token_is(tokens, index, "<"))
            index = cross_group(tokens, index, 1);
        else if (token_at(tokens, index).kind == TOKEN_OTHER && !token_is(tokens, index, "* = :"))
            return NULL;
        index++;
    }
    return NULL;
}
