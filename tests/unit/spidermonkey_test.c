/* SpiderMonkey's names, read from jitdumps that are written here as its PerfSpewer.cpp writes them.
 */
#include "code/jitdump.h"
#include "engines/engine.h"
#include "format/jitdump.h"
#include "perfdata_builder.h"

#include <stdio.h>
#include <unistd.h>

#define ADDRESS 0x1000

/* Its records are not padded. */
static struct feed *open_dump_of(const char *name)
{
    static const uint8_t code[] = {0x55, 0x5d, 0xc3};
    struct jitdump_header header = {
        .magic = JITDUMP_MAGIC, .version = JITDUMP_VERSION, .size = sizeof header};
    struct jitdump_code_load load = {
        .record = {JITDUMP_CODE_LOAD, (uint32_t)(sizeof load + strlen(name) + 1 + sizeof code), 1},
        .address = ADDRESS,
        .size = sizeof code,
    };
    g_autofree char *path = NULL;
    FILE *file = fdopen(g_file_open_tmp(NULL, &path, NULL), "w");
    bool is_monotonic = false;

    fwrite(&header, sizeof header, 1, file);
    fwrite(&load, sizeof load, 1, file);
    fwrite(name, strlen(name) + 1, 1, file);
    fwrite(code, sizeof code, 1, file);
    assert_int_equal(fclose(file), 0);

    struct feed *feed = jitdump_open(path, false, &is_monotonic, NULL, NULL);
    unlink(path);
    return feed;
}

/* Functions read "TIER|NAME|URL|LINE:COLUMN", and other code "TIER|NAME". */
static void assert_described(const char *name, const char *expected)
{
    struct feed *feed = open_dump_of(name);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(struct js_location));
    struct change change;

    assert_true(feed->next(feed, &change));
    const struct code_info *info = code_info(change.add.code);

    if (info->has_function) {
        info->engine->locate(change.add.code, 1, locations);
        assert_int_equal(locations->len, 1);

        const struct js_function *function =
            g_array_index(locations, struct js_location, 0).function;
        g_string_printf(text, "%s|%s|%s|%d:%d%s", tier_name(info->tier), function->name,
                        function->url, function->position.line, function->position.column,
                        function->is_runtime ? " runtime" : "");
    } else {
        g_string_printf(text, "%s|%s", tier_name(info->tier), info->name);
    }

    assert_string_equal(text->str, expected);
    feed_free(feed);
}

static void functions_have_a_tier_and_a_place(void **state)
{
    (void)state;
    assert_described("Interpreter: f (a.js:3:16)", "Interpreter|f|a.js|3:16");
    assert_described("BaselineInterpreter: f (a.js:3:16)", "Interpreter|f|a.js|3:16");
    assert_described("Baseline: get size (a.js:3:16)", "Baseline|get size|a.js|3:16");
    assert_described("Ion: * (http://h:80/a (1).js:1:2)", "Ion||http://h:80/a (1).js|1:2");
    assert_described("Ion: map (self-hosted:164:18)", "Ion|map|self-hosted|164:18 runtime");
}

static void a_name_without_a_place_is_kept_whole(void **state)
{
    (void)state;
    assert_described("Ion: f", "Ion|f||0:0");
    assert_described("Ion: f (a.js:3", "Ion|f (a.js:3||0:0");
    assert_described("Ion: ", "Ion|||0:0");
}

static void other_code_has_a_category(void **state)
{
    (void)state;
    assert_described("BlinterpOp: GetProp", "Interpreter|BlinterpOp: GetProp");
    assert_described("BaselineInterpreter", "Interpreter|BaselineInterpreter");
    assert_described("BaselineIC: GetProp.NativeSlot", "Builtin|BaselineIC: GetProp.NativeSlot");
    assert_described("IonIC: SetElem : f (a.js:1:2)", "Builtin|IonIC: SetElem : f (a.js:1:2)");
    assert_described("VMWrapper: ConcatStrings", "Builtin|VMWrapper: ConcatStrings");
    assert_described("RegExp", "RegExp|RegExp");
    assert_described("SomethingNew: x", "JIT|SomethingNew: x");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_have_a_tier_and_a_place),
        cmocka_unit_test(a_name_without_a_place_is_kept_whole),
        cmocka_unit_test(other_code_has_a_category),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
