/*
 * A function's code is called "TAG:<marker><name> <url>:<line>:<column>". Nothing in that is
 * escaped and it is cut when long, so the script's own name and the bytecode's tables come first.
 */
#include "engines/v8/names.h"

#include "base/hash.h"
#include "base/text.h"
#include "engines/v8/bytecode.h"
#include "engines/v8/positions.h"
#include "engines/v8/symbols.h"

static bool take_function_tag(struct bytes *name)
{
    static const char *const tags[] = {
        "JS:", "LazyCompile:", "Function:", "Script:", "Eval:", "InterpretedFunction:",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++) {
        if (text_take_prefix(name, tags[i]))
            return true;
    }
    return false;
}

static enum tier take_tier_marker(struct bytes *name)
{
    /* "o" is for entry in a loop, and the apostrophe for specialisation to a context. */
    static const struct {
        const char *marker;
        enum tier tier;
    } markers[] = {
        {"~", TIER_IGNITION},   {"^", TIER_SPARKPLUG}, {"+'", TIER_MAGLEV},   {"+", TIER_MAGLEV},
        {"o+'", TIER_MAGLEV},   {"o+", TIER_MAGLEV},   {"*'", TIER_TURBOFAN}, {"*", TIER_TURBOFAN},
        {"o*'", TIER_TURBOFAN}, {"o*", TIER_TURBOFAN},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
        if (text_take_prefix(name, markers[i].marker))
            return markers[i].tier;
    }

    /* Old versions leave out the marker of a function that may not be optimised. */
    return TIER_IGNITION;
}

static struct source_position take_position(struct bytes *text)
{
    int32_t last = 0;
    int32_t before_last = 0;

    if (!text_take_trailing_number(text, ':', &last))
        return (struct source_position){0};
    if (!text_take_trailing_number(text, ':', &before_last))
        return (struct source_position){.line = last};
    return (struct source_position){before_last, last};
}

static bool starts_url(struct bytes text)
{
    static const char *const starts[] = {"/", "file:", "node:", "http:", "https:", "ext:", "data:"};

    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        if (text_take_prefix(&text, starts[i]))
            return true;
    }
    return false;
}

/* The space between name and url, each of which may hold spaces; or the size if there is none. */
static size_t find_separator(struct bytes text)
{
    size_t last_space = text.size;

    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] != ' ')
            continue;
        if (starts_url(bytes_slice(text, i + 1, text.size - i - 1)))
            return i;
        last_space = i;
    }
    return last_space;
}

static void parse_without_script(struct bytes text, struct js_function *function)
{
    function->position = take_position(&text);

    size_t separator = function->position.line ? find_separator(text) : text.size;
    function->name = text_intern(bytes_slice(text, 0, separator));
    function->url = text_intern(bytes_slice(text, separator + 1, text.size - separator - 1));
}

/* The size of the name in a text that was cut somewhere after it, or inside it. */
static size_t name_size_before_cut(struct bytes text, const char *url)
{
    /* Without the colon, an empty url would be found after any space in the name. */
    g_autofree char *tail = g_strconcat(" ", url, ":", NULL);
    size_t tail_size = strlen(tail);

    for (size_t i = 0; i < text.size; i++) {
        if (memcmp(text.data + i, tail, MIN(tail_size, text.size - i)) == 0)
            return i;
    }
    return text.size;
}

static void parse_with_script(struct bytes text, const char *url, struct js_function *function)
{
    struct bytes name = text;

    function->url = url;
    function->position = take_position(&name);

    if (!text_take_suffix(&name, url) || !text_take_suffix(&name, " ")) {
        name = bytes_slice(text, 0, name_size_before_cut(text, url));
        function->position = (struct source_position){0};
    }
    function->name = text_intern(name);
}

/* One file is one script in all isolates. Source from eval without a url is its own script. */
static uint64_t script_key(const struct code *code)
{
    const struct script *script = code->script;

    if (!*script_url(script))
        return hash_add(hash_add(code->runtime->log_id, script->isolate), script->engine_id);
    return url_is_of_runtime(script->name) ? 0
                                           : hash_add(script->fingerprint, script_length(script));
}

static void parse_function(const struct code *code, struct bytes text, struct js_function *function)
{
    if (code->script) {
        parse_with_script(text, code->script->name, function);
        function->url = script_url(code->script);
        function->script_key = script_key(code);
    } else {
        parse_without_script(text, function);
    }

    function->script = code->script;
    function->bytecode = code->bytecode;
    function->is_runtime = url_is_of_runtime(function->url);
}

static void describe_bytecode(struct code *code, struct bytes name, struct code_info *info)
{
    bool is_named = take_function_tag(&name);

    /* Bytecode that is announced late has the marker of the tier that its function has reached. */
    take_tier_marker(&name);
    parse_function(code, name, &info->function);
    if (!is_named)
        info->function.name = string_intern("(unnamed)");

    info->function.bytecode = code;

    struct source_position start = script_position(code->script, v8_function_start(code));
    if (start.line)
        info->function.position = start;

    info->role = ROLE_FUNCTION;
    info->tier = TIER_IGNITION;
    info->has_function = true;
}

/* Wrappers for calls out of Wasm are tagged as functions, and made by a compiler or by "none". */
static bool describe_wasm_wrapper(const struct code *code, struct bytes name,
                                  struct code_info *info)
{
    struct bytes rest = name;

    if (code->script || !(text_take_prefix(&rest, "wasm-to-") || text_take_suffix(&rest, "-none")))
        return false;

    info->role = ROLE_STUB;
    info->tier = TIER_BUILTIN;
    info->name = text_intern(name);
    return true;
}

/* Wasm code is called "<name>-<index>-<compiler>". */
static bool describe_wasm(struct bytes name, struct code_info *info)
{
    const char *remark = NULL;
    int32_t index = 0;

    if (text_take_suffix(&name, "-liftoff"))
        remark = "(Liftoff code)";
    else if (text_take_suffix(&name, "-turbofan"))
        remark = "(TurboFan code)";
    if (!remark || !text_take_trailing_number(&name, '-', &index))
        return false;

    info->role = ROLE_FUNCTION;
    info->tier = TIER_WASM;
    info->remark = string_intern(remark);
    info->has_function = true;
    info->function = (struct js_function){
        .name = text_intern(name),
        .url = string_intern("wasm"),
        .script_key = (uint64_t)index,
    };
    return true;
}

static void describe_machine_code(struct code *code, struct bytes name, struct code_info *info)
{
    static const enum tier tier_of_kind[] = {
        [SIDE_CODE_TRAMPOLINE] = TIER_IGNITION,
        [SIDE_CODE_BASELINE] = TIER_SPARKPLUG,
        [SIDE_CODE_MID_TIER] = TIER_MAGLEV,
        [SIDE_CODE_OPTIMIZED] = TIER_TURBOFAN,
    };
    enum tier marked_tier = take_tier_marker(&name);

    info->tier = code->kind == SIDE_CODE_OTHER ? marked_tier : tier_of_kind[code->kind];
    info->role = info->tier == TIER_IGNITION ? ROLE_TRAMPOLINE : ROLE_FUNCTION;
    info->has_function = true;

    if (code->bytecode && code->bytecode->name.size && v8_owns(code->bytecode))
        info->function = code_info(code->bytecode)->function;
    else
        parse_function(code, name, &info->function);
}

/* Newer versions write "< src: 'SOURCE' flags: 'FLAGS'", which becomes a literal. */
static const char *regexp_label(struct bytes name)
{
    static const char separator[] = "' flags: '";
    const char *text = text_intern(name);
    const char *source = text + (*text == '<' || *text == '>');
    const char *source_end = g_strrstr(source, separator);
    g_autoptr(GString) label = g_string_new("RegExp: ");

    if (!g_str_has_prefix(source, " src: '") || !source_end ||
        source_end < source + strlen(" src: '"))
        return string_intern(g_string_append(label, text)->str);

    const char *flags = source_end + strlen(separator);

    source += strlen(" src: '");
    g_string_append_printf(label, "/%.*s/%.*s", (int)(source_end - source), source,
                           (int)strcspn(flags, "'"), flags);
    return string_intern(label->str);
}

static bool describe_stub(struct bytes name, struct code_info *info)
{
    if (text_take_prefix(&name, "RegExp:") || text_take_prefix(&name, "RegExp.")) {
        info->tier = TIER_REGEXP;
        info->trait = TRAIT_REGEXP;
        info->name = regexp_label(name);
    } else if (text_take_prefix(&name, "Stub:") || text_take_prefix(&name, "Handler:")) {
        info->tier = TIER_BUILTIN;
    } else {
        return false;
    }

    info->role = ROLE_STUB;
    return true;
}

bool v8_describe(struct code *code, struct bytes name, struct code_info *info)
{
    if (code->origin == CODE_BYTECODE) {
        describe_bytecode(code, name, info);
        return true;
    }

    if (!take_function_tag(&name))
        return describe_stub(name, info) || v8_describe_symbol(name, info);

    /* A function that is implemented by a builtin is announced at that builtin's address. */
    if (code->origin == CODE_GENERATED && code->module)
        return false;

    if (!describe_wasm_wrapper(code, name, info) && !describe_wasm(name, info))
        describe_machine_code(code, name, info);
    return true;
}
