/* The program's own text stays text in JSON, on a terminal, in folded stacks and in tables. */
#include "base/json.h"
#include "base/text.h"
#include "output/format.h"
#include "output/table.h"

#include <setjmp.h>

#include <cmocka.h>

struct capture {
    FILE *out;
    char *text;
    size_t size;
};

static FILE *capture_start(struct capture *capture)
{
    capture->out = open_memstream(&capture->text, &capture->size);
    return capture->out;
}

static const char *capture_end(struct capture *capture)
{
    fclose(capture->out);

    const char *text = string_intern(capture->text);
    free(capture->text);
    return text;
}

static void json_is_escaped_and_nested(void **state G_GNUC_UNUSED)
{
    struct capture capture;
    struct json json = {.out = capture_start(&capture)};

    json_open_object(&json, NULL);
    json_string(&json, "a\"", "\\\n\x1b</script><!--漢\xff");
    json_open_array(&json, "b");
    json_integer(&json, NULL, INT64_MIN);
    json_integer(&json, NULL, 0);
    json_string(&json, NULL, NULL);
    json_close_array(&json);
    json_close_object(&json);

    assert_string_equal(capture_end(&capture),
                        "{\"a\\\"\":\"\\\\\\n\\u001b\\u003c/script>\\u003c!--漢\uFFFD\","
                        "\"b\":[-9223372036854775808,0,null]}\n");
}

static void terminal_controls_become_escapes(void **state G_GNUC_UNUSED)
{
    g_autofree char *text = text_printable("\x1b[2J\r\n\t\xc2\x9b\u2028é\xff");

    assert_string_equal(text, "\\u001b[2J\\u000d\\n\\t\\u009b\\u2028é\uFFFD");
    assert_int_equal(text_width("a漢e\u0301"), 4);
}

static void folded_names_cannot_add_frames_or_lines(void **state G_GNUC_UNUSED)
{
    struct profile *profile = profile_new();
    struct function function = {
        .kind = FUNCTION_JS, .name = "a;b\nc 9", .url = "/x;y.js", .position = {3, 4}};
    uint32_t root = trie_child(&profile->stacks, TRIE_ROOT, LABEL_TRUNCATED);
    struct sample sample = {
        .weight = 5,
        .stack = trie_child(&profile->stacks, root, profile_intern_plain_frame(profile, &function)),
    };
    struct capture capture;

    g_array_append_val(profile_add_thread(profile, 1, 1)->samples, sample);
    g_array_append_val(profile_add_thread(profile, 1, 2)->samples, sample);
    profile->weight_is_time = true;
    write_folded(profile, &(struct output_options){0}, capture_start(&capture));

    assert_string_equal(capture_end(&capture), "(truncated);a；b\\nc 9 /x；y.js:3 2\n");
    profile_free(profile);
}

static const char *wide_table(size_t width)
{
    struct table *table = table_new();
    struct capture capture;

    table_add_column(table, "name", COLUMN_NAME);
    table_add_column(table, "empty", COLUMN_NUMBER);
    table_add_column(table, "path", COLUMN_PATH);
    table_add_column(table, "n", COLUMN_NUMBER);

    const char *cells[] = {"一二三四五六七八九十一二",
                           "",
                           "/一二三四五六七八九十/a.js",
                           "1",
                           "e\u0301",
                           "",
                           "b.js",
                           "100"};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        table_add_cell(table, "%s", cells[i]);

    table_finish(table, width, capture_start(&capture));
    return capture_end(&capture);
}

static void tables_stay_aligned_when_wide_characters_are_cut(void **state G_GNUC_UNUSED)
{
    assert_string_equal(wide_table(37), "  name            path              n\n"
                                        "  一二三四五六…   …七八九十/a.js    1\n"
                                        "  e\u0301               b.js            100\n");

    for (size_t width = 37; width <= 59; width++) {
        g_auto(GStrv) lines = g_strsplit(wide_table(width), "\n", 0);

        for (size_t i = 0; i < 3; i++)
            assert_int_equal(text_width(lines[i]), width);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_is_escaped_and_nested),
        cmocka_unit_test(terminal_controls_become_escapes),
        cmocka_unit_test(folded_names_cannot_add_frames_or_lines),
        cmocka_unit_test(tables_stay_aligned_when_wide_characters_are_cut),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
