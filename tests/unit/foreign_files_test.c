/* The readers of engines' own jitdumps and perf maps. */
#include "code/jitdump.h"
#include "code/perf_map.h"
#include "corpus.h"
#include "format/jitdump.h"
#include "perfdata_builder.h"

#include <inttypes.h>
#include <unistd.h>

#define ADDRESS 0x1000

static char *write_temporary(const void *content, size_t size)
{
    char *path = NULL;
    int fd = g_file_open_tmp(NULL, &path, NULL);

    assert_int_equal(write(fd, content, size), size);
    close(fd);
    return path;
}

/* A line for each change. It frees the feed. */
static char *describe(struct feed *feed)
{
    GString *text = g_string_new(NULL);
    struct change change;

    assert_non_null(feed);
    while (feed->next(feed, &change)) {
        if (change.type == CHANGE_ADD) {
            const struct code *code = change.add.code;

            g_string_append_printf(text, "%" PRIx64 " %" PRIx64 " %.*s", change.add.address,
                                   code->size, (int)code->name.size, code->name.data);
            if (code->instructions.size)
                g_string_append_printf(text, " %02x", code->instructions.data[0]);
        } else if (change.type == CHANGE_MOVE) {
            g_string_append_printf(text, "move to %" PRIx64, change.move.new_address);
        } else {
            g_string_append(text, "stop");
        }
        g_string_append_c(text, '\n');
    }

    feed_free(feed);
    return g_string_free(text, false);
}

static struct feed *open_dump(const void *content, size_t size, struct warnings *warnings,
                              GError **error)
{
    g_autofree char *path = write_temporary(content, size);
    bool is_monotonic = false;
    struct feed *feed = jitdump_open(path, false, &is_monotonic, warnings, error);

    unlink(path);
    return feed;
}

/* The code ends its record, so padding comes before it. */
static const struct {
    struct jitdump_header header;
    struct jitdump_code_load load;
    char name[7];
    uint8_t code;
    struct jitdump_record unknown;
    struct jitdump_code_move move;
} SAMPLE_DUMP = {
    .header = {JITDUMP_MAGIC, JITDUMP_VERSION, sizeof SAMPLE_DUMP.header},
    .load = {{JITDUMP_CODE_LOAD, sizeof SAMPLE_DUMP.load + 8, 5000000000},
             .address = ADDRESS,
             .size = 1},
    .name = "f",
    .code = 0xc3,
    .unknown = {99, sizeof SAMPLE_DUMP.unknown},
    .move = {{JITDUMP_CODE_MOVE, sizeof SAMPLE_DUMP.move},
             .old_address = ADDRESS,
             .new_address = 0x2000,
             .size = 1},
};

static void check_loads(const char *path, uint64_t expected)
{
    g_autofree char *name = g_path_get_basename(path);
    struct warnings *warnings = warnings_new();
    bool is_monotonic = false;
    struct feed *feed = jitdump_open(path, false, &is_monotonic, warnings, NULL);
    uint64_t loads = 0;

    assert_non_null(feed);
    for (struct change change; feed->next(feed, &change);)
        loads += change.type == CHANGE_ADD;
    assert_int_equal(loads, expected);
    assert_int_equal(warnings->messages->len, strstr(name, "partial") != NULL);

    feed_free(feed);
    warnings_free(warnings);
}

static void corpus_gives_its_loads(void **state G_GNUC_UNUSED)
{
    corpus_check_rows("loads.tsv", check_loads);
}

static void a_dump_gives_loads_and_moves(void **state G_GNUC_UNUSED)
{
    g_autofree char *text = describe(open_dump(&SAMPLE_DUMP, sizeof SAMPLE_DUMP, NULL, NULL));

    assert_string_equal(text, "1000 1 f c3\nmove to 2000\n");
}

static void a_cut_dump_keeps_what_is_before_the_cut(void **state G_GNUC_UNUSED)
{
    for (size_t cut = 1; cut < sizeof SAMPLE_DUMP.move; cut++) {
        struct warnings *warnings = warnings_new();
        g_autofree char *text =
            describe(open_dump(&SAMPLE_DUMP, sizeof SAMPLE_DUMP - cut, warnings, NULL));

        assert_string_equal(text, "1000 1 f c3\nstop\n");
        assert_int_equal(warnings->messages->len, 1);
        warnings_free(warnings);
    }
}

static void a_size_of_zero_ends_a_dump(void **state G_GNUC_UNUSED)
{
    uint8_t content[sizeof SAMPLE_DUMP + offsetof(struct jitdump_record, time)] = {0};

    memcpy(content, &SAMPLE_DUMP, sizeof SAMPLE_DUMP);
    g_autofree char *text = describe(open_dump(content, sizeof content, NULL, NULL));
    assert_string_equal(text, "1000 1 f c3\nmove to 2000\n");
}

static void another_file_is_refused(void **state G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;

    assert_null(open_dump(&SAMPLE_DUMP.load, sizeof SAMPLE_DUMP.load, NULL, &error));
    assert_contains(error->message, "is not a jitdump");
}

static void a_dump_tells_whether_it_starts_at_a_time(void **state G_GNUC_UNUSED)
{
    struct feed *feed = open_dump(&SAMPLE_DUMP, sizeof SAMPLE_DUMP, NULL, NULL);

    assert_true(jitdump_starts_near(feed, SAMPLE_DUMP.load.record.time - 1000));
    assert_false(jitdump_starts_near(feed, 2 * SAMPLE_DUMP.load.record.time));
    feed_free(feed);
}

static void a_map_is_read_as_runtimes_write_it(void **state G_GNUC_UNUSED)
{
    static const char content[] = "\xef\xbb\xbf"
                                  "1000 20 JS:*f /a b/é.js:1:2\r\n"
                                  "0x00002000 0x0000A0 void Main.run()\n"
                                  "\n"
                                  "not a line\n"
                                  "11112222333344445 1 too wide\n"
                                  "3000 8 last";
    g_autofree char *path = write_temporary(content, strlen(content));
    g_autofree char *text = describe(perf_map_open(path, NULL));

    unlink(path);
    assert_string_equal(text,
                        "1000 20 JS:*f /a b/é.js:1:2\n2000 a0 void Main.run()\n3000 8 last\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(corpus_gives_its_loads),
        cmocka_unit_test(a_dump_gives_loads_and_moves),
        cmocka_unit_test(a_cut_dump_keeps_what_is_before_the_cut),
        cmocka_unit_test(a_size_of_zero_ends_a_dump),
        cmocka_unit_test(another_file_is_refused),
        cmocka_unit_test(a_dump_tells_whether_it_starts_at_a_time),
        cmocka_unit_test(a_map_is_read_as_runtimes_write_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
