/* The names are those of js/src/jit/PerfSpewer.cpp: "TIER: NAME (URL:LINE:COLUMN)" for functions.
 */
#include "engines/spidermonkey/spidermonkey.h"

#include "base/text.h"

#define ANONYMOUS "*"
#define BUILT_IN_URL "self-hosted"

static const struct {
    const char *prefix;
    enum tier tier;
    enum code_role role;
} kinds[] = {
    /* Each function enters the two interpreters through trampolines of its own. */
    {"Interpreter: ", TIER_INTERPRETER, ROLE_FUNCTION},
    {"BaselineInterpreter: ", TIER_INTERPRETER, ROLE_FUNCTION},
    {"Baseline: ", TIER_BASELINE, ROLE_FUNCTION},
    {"Ion: ", TIER_ION, ROLE_FUNCTION},

    {"BlinterpOp: ", TIER_INTERPRETER, ROLE_STUB},
    {"BaselineIC: ", TIER_BUILTIN, ROLE_STUB},
    {"BaselineICFallback: ", TIER_BUILTIN, ROLE_STUB},
    {"IonIC: ", TIER_BUILTIN, ROLE_STUB},
    {"Trampoline: ", TIER_BUILTIN, ROLE_STUB},
    {"VMWrapper: ", TIER_BUILTIN, ROLE_NATIVE_CALL},
};

/* Names seldom hold a parenthesis, and urls often do, so the first one counts. */
static struct js_function parse_function(struct bytes text)
{
    struct js_function function = {.url = string_intern("")};
    const uint8_t *separator = text.size ? memmem(text.data, text.size, " (", 2) : NULL;
    struct bytes name = text;

    if (separator) {
        size_t name_size = (size_t)(separator - text.data);
        struct bytes place = bytes_slice(text, name_size + 2, text.size - name_size - 2);
        struct source_position position = {0};

        if (text_take_suffix(&place, ")") &&
            text_take_trailing_number(&place, ':', &position.column) &&
            text_take_trailing_number(&place, ':', &position.line)) {
            name = bytes_slice(text, 0, name_size);
            function.url = text_intern(place);
            function.position = position;
        }
    }

    function.name =
        bytes_equal(name, bytes_of_string(ANONYMOUS)) ? string_intern("") : text_intern(name);
    function.is_runtime = g_str_equal(function.url, BUILT_IN_URL);
    return function;
}

/* These names have no prefix, so a symbol of a binary could have them too. */
static bool describe_plain_name(struct bytes name, struct code_info *info)
{
    if (bytes_equal(name, bytes_of_string("BaselineInterpreter"))) {
        info->tier = TIER_INTERPRETER;
        return true;
    }

    if (!bytes_equal(name, bytes_of_string("RegExp")))
        return false;

    info->tier = TIER_REGEXP;
    info->trait = TRAIT_REGEXP;
    return true;
}

static bool describe(struct code *code, struct bytes name, struct code_info *info)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!text_take_prefix(&name, kinds[i].prefix))
            continue;

        info->tier = kinds[i].tier;
        info->role = kinds[i].role;
        info->has_function = info->role == ROLE_FUNCTION;
        if (info->has_function)
            info->function = parse_function(name);
        return true;
    }

    return code->origin == CODE_GENERATED && describe_plain_name(name, info);
}

static void locate(struct code *code, int64_t offset, GArray *locations)
{
    struct js_location location = {
        .function = &code_info(code)->function,
        .offset = NO_BYTECODE,
        .end_offset = NO_BYTECODE,
        .opcode = string_intern(REMARK_NO_TABLE),
    };

    (void)offset;
    g_array_append_val(locations, location);
}

/* None of its code is bytecode, a trampoline or a handler, so nothing else is asked of it. */
const struct engine spidermonkey_engine = {
    .describe = describe,
    .locate = locate,
};
