/* What code is taken for, by the name that V8 gives it. */
#include "base/text.h"
#include "engines/engine.h"

#include <setjmp.h>

#include <cmocka.h>

static const struct runtime runtime = {.name = "V8", .version = "13.6", .opcode_names = ""};

/* `url` is the script's name, or NULL if the log has no script. */
static struct code_info describe(enum code_origin origin, const char *name, const char *url)
{
    struct script script = {.name = string_intern(url ? url : "")};
    struct code code = {
        .origin = origin,
        .name = bytes_of_string(name),
        .runtime = &runtime,
        .script = url ? &script : NULL,
    };
    struct code_info info = *code_info(&code);

    code_clear(&code);
    return info;
}

static void function_names_are_split_from_urls(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *text;
        const char *script;
        const char *name;
        const char *url;
        int32_t line;
    } cases[] = {
        {"JS:~get a b /my app/x y.js:3:4", "/my app/x y.js", "get a b", "/my app/x y.js", 3},
        {"JS:~get a b /my app/x y.js:3:4", NULL, "get a b", "/my app/x y.js", 3},
        {"JS:~GET /users /a.js:3:4", "/a.js", "GET /users", "/a.js", 3},
        {"LazyCompile:~ node:fs:10:2", NULL, "", "node:fs", 10},
        {"JS:~f http://h:80/a:1:5:6", "http://h:80/a:1", "f", "http://h:80/a:1", 5},
        {"JS:~漢字 /é/日本.js:1:2", "/é/日本.js", "漢字", "/é/日本.js", 1},
        {"Eval:~a b :1:17", "", "a b", "", 1},
        {"Script:~ /a.js", "/a.js", "", "/a.js", 0},

        /* A function that may not be optimised can lack the marker. */
        {"JS:~*star /a.js:3:4", "/a.js", "*star", "/a.js", 3},
        {"JS:^late /a.js:3:4", "/a.js", "late", "/a.js", 3},

        /* vm.Script takes negative offsets. */
        {"JS:~a b v m.js:-3:4", "v m.js", "a b", "v m.js", 0},
        {"JS:~a b :-3:4", "", "a b", "", 0},

        /* Cut by V8's buffer. */
        {"JS:~a b /my app/x.js:3:", "/my app/x.js", "a b", "/my app/x.js", 0},
        {"JS:~a b /my a", "/my app/x.js", "a b", "/my app/x.js", 0},
        {"JS:~a long na", "/a.js", "a long na", "/a.js", 0},
        {"JS:~a long na", "", "a long na", "", 0},
        {"JS:~a\xe6", "/a.js", "a\uFFFD", "/a.js", 0},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct js_function function =
            describe(CODE_BYTECODE, cases[i].text, cases[i].script).function;

        assert_string_equal(function.name, cases[i].name);
        assert_string_equal(function.url, cases[i].url);
        assert_int_equal(function.position.line, cases[i].line);
    }
}

static void names_give_tier_and_role(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *text;
        enum tier tier;
        enum code_role role;
        const char *function; /* NULL if it has none */
    } cases[] = {
        {"JS:~f /a.js:1:2", TIER_IGNITION, ROLE_TRAMPOLINE, "f"},
        {"JS:^f /a.js:1:2", TIER_SPARKPLUG, ROLE_FUNCTION, "f"},
        {"JS:+'f /a.js:1:2", TIER_MAGLEV, ROLE_FUNCTION, "f"},
        {"JS:o+f /a.js:1:2", TIER_MAGLEV, ROLE_FUNCTION, "f"},
        {"JS:o*'of /a.js:1:2", TIER_TURBOFAN, ROLE_FUNCTION, "of"},
        {"LazyCompile:**f /a.js:1:2", TIER_TURBOFAN, ROLE_FUNCTION, "*f"},
        {"JS:add-2-7-liftoff", TIER_WASM, ROLE_FUNCTION, "add-2"},
        {"JS:wasm-function[1]-1-turbofan", TIER_WASM, ROLE_FUNCTION, "wasm-function[1]"},
        {"JS:wasm-to-js:i:i-0-turbofan", TIER_BUILTIN, ROLE_STUB, NULL},
        {"JS:wasm-to-js-<anonymous>-none", TIER_BUILTIN, ROLE_STUB, NULL},
        {"Stub:js-to-wasm:i:i", TIER_BUILTIN, ROLE_STUB, NULL},
        {"RegExp:a b:1:2", TIER_REGEXP, ROLE_STUB, NULL},
        {"Builtin:InterpreterEntryTrampoline", TIER_IGNITION, ROLE_TRAMPOLINE, NULL},
        {"Builtin:CallApiGetter", TIER_BUILTIN, ROLE_NATIVE_CALL, NULL},
        {"BytecodeHandler:Mod", TIER_IGNITION, ROLE_HANDLER, NULL},
    };

    assert_string_equal(describe(CODE_GENERATED, "RegExp.< src: 'a' b' flags: 'gi'", NULL).name,
                        "RegExp: /a' b/gi");
    assert_string_equal(describe(CODE_GENERATED, "RegExp.> src: 'cut", NULL).name,
                        "RegExp: > src: 'cut");

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct code_info info = describe(CODE_GENERATED, cases[i].text, NULL);

        assert_int_equal(info.tier, cases[i].tier);
        assert_int_equal(info.role, cases[i].role);
        assert_int_equal(info.has_function, cases[i].function != NULL);
        if (info.has_function)
            assert_string_equal(info.function.name, cases[i].function);
    }
}

static void handlers_name_their_opcode_without_its_width(void **state G_GNUC_UNUSED)
{
    assert_string_equal(describe(CODE_BINARY, "Builtins_ModExtraWideHandler", NULL).opcode, "Mod");
    assert_string_equal(describe(CODE_GENERATED, "BytecodeHandler:Mod.Wide", NULL).opcode, "Mod");
    assert_string_equal(describe(CODE_BINARY, "Builtins_WideHandler", NULL).opcode, "Wide");
    assert_string_equal(describe(CODE_BINARY, "Builtins_ExtraWideHandler", NULL).opcode,
                        "ExtraWide");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(function_names_are_split_from_urls),
        cmocka_unit_test(names_give_tier_and_role),
        cmocka_unit_test(handlers_name_their_opcode_without_its_width),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
