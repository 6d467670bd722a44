#include "base/text.h"
#include "sources/directive.h"
#include "sources/function_name.h"
#include "sources/source_map.h"
#include "sources/url.h"

#include <setjmp.h>
#include <stdarg.h>

/* cmocka needs the headers above. */
#include <cmocka.h>

/* Apostrophes stand for quotes. */
static struct source_map *parse(const char *text, GError **error)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');

    return source_map_parse(bytes_of_string(json), error);
}

static void assert_leads_to(const struct source_map *map, struct place place, const char *expected)
{
    const struct segment *segment = mappings_find(map->segments, place);
    g_autofree char *found =
        segment ? g_strdup_printf(
                      "%s:%d:%d",
                      g_array_index(map->sources, struct map_source, segment->source).reference,
                      segment->original.line, segment->original.column)
                : g_strdup("nothing");

    assert_string_equal(found, expected);
}

static void segments_cover_up_to_the_next_on_their_line(void **state G_GNUC_UNUSED)
{
    struct source_map *map =
        parse("{'version':3,'sourceRoot':'src','sources':['a',null],'sourcesContent':['\\ud83d!'],"
              "'mappings':'gBAAgB,ZACD,oB,ECAA;;ADAA,EAAE'}",
              NULL);

    assert_leads_to(map, (struct place){0, 3}, "nothing");
    assert_leads_to(map, (struct place){0, 15}, "src/a:1:15");
    assert_leads_to(map, (struct place){0, 16}, "src/a:0:16");
    assert_leads_to(map, (struct place){0, 24}, "nothing");
    assert_leads_to(map, (struct place){0, 26}, "nothing");
    assert_leads_to(map, (struct place){1, 0}, "nothing");
    assert_leads_to(map, (struct place){0, -1}, "nothing");
    assert_leads_to(map, (struct place){2, -1}, "src/a:1:15");

    GBytes *content = g_array_index(map->sources, struct map_source, 0).content;
    assert_true(bytes_equal(bytes_of_gbytes(content), bytes_of_string("\ufffd!")));
    source_map_free(map);
}

static void a_section_shifts_columns_only_on_its_first_line(void **state G_GNUC_UNUSED)
{
    struct source_map *map = parse(
        "{'version':3,'sections':["
        "{'offset':{'line':0,'column':0},'map':{'version':3,'sources':['a'],'mappings':'AAAA'}},"
        "{'offset':{'line':0,'column':9},'map':{'version':3,'sources':['b'],"
        "'mappings':'CAAA;AACA'}}]}",
        NULL);

    assert_leads_to(map, (struct place){0, 8}, "a:0:0");
    assert_leads_to(map, (struct place){0, 9}, "nothing");
    assert_leads_to(map, (struct place){0, 10}, "b:0:0");
    assert_leads_to(map, (struct place){1, 0}, "b:1:0");
    source_map_free(map);
}

static void a_broken_map_says_why(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"", "ends early"},
        {"<html>", "not valid JSON"},
        {"[]", "version 3"},
        {"{'version':3,'sources':[]}", "no \"mappings\""},
        {"{'version':3,'sources':['a'],'mappings':'AA'}", "malformed"},
        {"{'version':3,'sources':['a'],'mappings':'AADA'}", "malformed"},
        {"{'version':3,'sources':['a'],'mappings':'gggggggggB'}", "malformed"},
        {"{'version':3,'sources':['a'],'mappings':'ACAA'}", "does not list"},
        {"{'version':3,'sections':[{'url':'a'}]}", "section 1"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;

        assert_null(parse(cases[i][0], &error));
        assert_non_null(strstr(error->message, cases[i][1]));
    }
}

static void places_count_utf16_units_and_all_line_ends(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) text = g_string_new("a\r\nb\rc\u2028");
    size_t start = text->len;
    struct text_index index;

    for (int i = 0; i < 300; i++)
        g_string_append(text, "😀é");
    text_index_init(&index, bytes_of_string(text->str));

    assert_int_equal(text_index_offset(&index, (struct place){1, 0}), 3);
    assert_int_equal(text_index_offset(&index, (struct place){2, 0}), 5);
    for (int i = 0; i <= 300; i++)
        assert_int_equal(text_index_offset(&index, (struct place){3, 3 * i}), start + 6UL * i);
    assert_int_equal(text_index_offset(&index, (struct place){3, 901}), NO_OFFSET);
    assert_int_equal(text_index_offset(&index, (struct place){4, 0}), NO_OFFSET);
    text_index_clear(&index);
}

static void only_a_last_comment_is_a_directive(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"f()\r\n//# key=old\r\n//# key=a b.map\r\n//# other=x\r\n\r\n", "a b.map"},
        {"f();//@ key=a", "a"},
        {"f()\n/*# key=a */", "a"},
        {"//# key=a\nf()", ""},
        {"f('//# key=a')", ""},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(text_intern(script_directive(bytes_of_string(cases[i][0]), "key")),
                            cases[i][1]);
}

static void references_resolve_to_paths_where_they_can(void **state G_GNUC_UNUSED)
{
    assert_string_equal(url_resolve("file:///a%20b/c/d.js?v=1", "../%C3%A9.ts"), "/a b/é.ts");
    assert_string_equal(url_resolve("/a/b.js", "100%.ts"), "/a/100%.ts");
    assert_string_equal(url_resolve("/a/b.js", "webpack://app/./c.ts"), "webpack://app/c.ts");
    assert_string_equal(url_resolve("app://host/a/b.js", "../c.ts"), "app://host/c.ts");
    assert_null(url_read_file("/"));
}

/* The @ is where the map leads. */
static void functions_are_named_as_their_source_names_them(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"@export default async function* walk<T>(a: T): X {}", "walk"},
        {"export default @function () {}", "default"},
        {"const f: Map<A, (b: B) => C> = async @(a) => 1", "f"},
        {"// a\rf = // b\u2028@() => 1", "f"},
        {"let a: B\nf = @x => 1", "f"},
        {"switch (a) { case b: f = @() => 1 }", "f"},
        {"A.prototype.b = /* ( */ @function () {}", "A.b"},
        {"x = { a: 1, 'b-c': @<T>(a: T) => 1 }", "b-c"},
        {"class A { @private static f = (): void => {} }", "f"},
        {"class A { static set @#b(c) {} }", "set #b"},
        {"class A<T> extends m(B) { f() { `${{}}}`; /}/; class C {} } @constructor() {} }", "A"},
        {"const A = class extends B { constructor@() {} }", "A"},
        {"x = a ? b : @() => 1", NULL},
        {"const a = list.map(@(b) => 1)", NULL},
        {"return @(a): B => 1", NULL},
        {"x = a ? @f(b) : c", NULL},
        {"@if (a) {}", NULL},
        {"@f(a);", NULL},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(cases[i][0]);
        size_t offset = strcspn(text->str, "@");
        struct tokens tokens;

        tokens_init(&tokens, bytes_of_string(g_string_erase(text, (gssize)offset, 1)->str));

        const char *name = function_name_at(&tokens, offset);
        assert_string_equal(name ? name : text->str, cases[i][1] ? cases[i][1] : text->str);
        tokens_clear(&tokens);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(segments_cover_up_to_the_next_on_their_line),
        cmocka_unit_test(a_section_shifts_columns_only_on_its_first_line),
        cmocka_unit_test(a_broken_map_says_why),
        cmocka_unit_test(places_count_utf16_units_and_all_line_ends),
        cmocka_unit_test(only_a_last_comment_is_a_directive),
        cmocka_unit_test(references_resolve_to_paths_where_they_can),
        cmocka_unit_test(functions_are_named_as_their_source_names_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
