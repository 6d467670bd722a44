/* Reading side logs that are whole, cut or damaged. */
#include "side_log_builder.h"

#include "base/text.h"

#include <setjmp.h>

#include <cmocka.h>

#define CHANGES 3
#define FUTURE_RECORD_TYPE 999

struct example {
    struct log_builder *builder;
    size_t starts[CHANGES]; /* of the records that are changes */
    size_t ends[CHANGES];
};

struct outcome {
    size_t changes;
    bool stopped;
};

static struct example make_example(void)
{
    struct log_builder *builder = log_builder_new(1);
    struct example example = {.builder = builder};
    uint32_t script = log_builder_script(builder, 2, "/a.js");

    log_builder_bare(builder, FUTURE_RECORD_TYPE, 3);
    example.starts[0] = builder->bytes->len;
    log_builder_bytecode(builder, 10, 0x1000, script, "JS:~f /a.js:1:1");
    example.ends[0] = example.starts[1] = builder->bytes->len;
    log_builder_code(builder, 20, 0x2000, 64, "JS:*f /a.js:1:1");
    example.ends[1] = example.starts[2] = builder->bytes->len;
    log_builder_move(builder, (struct side_move){.old_address = 0x2000, .new_address = 0x3000}, 30);
    example.ends[2] = builder->bytes->len;

    g_byte_array_append(builder->bytes, (const uint8_t[SIDE_LOG_ALIGNMENT]){0}, SIDE_LOG_ALIGNMENT);
    return example;
}

static struct outcome read_all(struct side_log *log)
{
    struct feed *feed = side_log_feed(log);
    struct outcome outcome = {0};

    for (struct change change; feed->next(feed, &change);) {
        assert_false(outcome.stopped);
        outcome.stopped = change.type == CHANGE_STOP;
        outcome.changes += !outcome.stopped;
    }

    feed->free(feed);
    return outcome;
}

static void assert_refused(struct log_builder *builder, size_t size, const char *cause)
{
    g_autoptr(GError) error = NULL;

    assert_null(log_builder_open(builder, size, &error));
    assert_non_null(strstr(error->message, cause));
}

static void whole_log_gives_its_changes(void **state G_GNUC_UNUSED)
{
    g_autoptr(log_builder) builder = make_example().builder;
    struct feed *feed = side_log_feed(log_builder_open(builder, builder->bytes->len, NULL));
    struct change change;

    assert_true(feed->next(feed, &change));
    assert_int_equal(change.time, 10);
    assert_int_equal(change.add.address, 0x1000);
    assert_string_equal(change.add.code->script->name, "/a.js");
    assert_string_equal(change.add.code->runtime->name, "V8");

    assert_true(feed->next(feed, &change));
    assert_int_equal(change.add.code->size, 64);
    assert_true(feed->next(feed, &change));
    assert_int_equal(change.move.new_address, 0x3000);

    assert_false(feed->next(feed, &change));
    assert_int_equal(builder->warnings->messages->len, 0);
    feed->free(feed);
}

static void cut_at_any_byte_keeps_whole_records_and_says_so(void **state G_GNUC_UNUSED)
{
    struct example example = make_example();
    g_autoptr(log_builder) builder = example.builder;

    for (size_t size = 0; size < sizeof(struct side_log_header); size++)
        assert_refused(builder, size, "is cut");

    for (size_t size = sizeof(struct side_log_header); size <= example.ends[CHANGES - 1]; size++) {
        guint warnings = builder->warnings->messages->len;
        struct outcome outcome = read_all(log_builder_open(builder, size, NULL));
        size_t whole = 0;

        while (whole < CHANGES && example.ends[whole] <= size)
            whole++;
        assert_int_equal(outcome.changes, whole);
        assert_true(outcome.stopped);
        assert_int_equal(builder->warnings->messages->len, warnings + 1);
    }
}

static void damaged_size_or_id_stops_at_that_record(void **state G_GNUC_UNUSED)
{
    static const struct {
        size_t field;
        uint32_t value;
    } faults[] = {
        {offsetof(struct side_code, record.size), 8},
        {offsetof(struct side_code, record.size), sizeof(struct side_record)},
        {offsetof(struct side_code, record.size), sizeof(struct side_code) + 17},
        {offsetof(struct side_code, record.size), UINT32_MAX - 7},
        {offsetof(struct side_code, id), 0},
        {offsetof(struct side_code, id), 2},
        {offsetof(struct side_code, id), UINT32_MAX},
        {offsetof(struct side_code, name.offset), UINT32_MAX},
        {offsetof(struct side_code, inlinings.size), UINT32_MAX},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        struct example example = make_example();
        g_autoptr(log_builder) builder = example.builder;

        memcpy(builder->bytes->data + example.starts[1] + faults[i].field, &faults[i].value,
               sizeof faults[i].value);
        struct outcome outcome = read_all(log_builder_open(builder, builder->bytes->len, NULL));

        assert_int_equal(outcome.changes, 1);
        assert_true(outcome.stopped);
        assert_int_equal(builder->warnings->messages->len, 1);
    }
}

static void any_damaged_byte_spares_the_records_before_it(void **state G_GNUC_UNUSED)
{
    struct example example = make_example();
    g_autoptr(log_builder) builder = example.builder;

    for (size_t record = 0; record < CHANGES; record++) {
        for (size_t i = example.starts[record]; i < example.ends[record]; i++) {
            builder->bytes->data[i] ^= 0xff;
            assert_in_range(read_all(log_builder_open(builder, builder->bytes->len, NULL)).changes,
                            record, CHANGES);
            builder->bytes->data[i] ^= 0xff;
        }
    }
}

static void bad_header_is_refused_with_its_cause(void **state G_GNUC_UNUSED)
{
    g_autoptr(log_builder) builder = make_example().builder;

    log_builder_header(builder)->size++;
    assert_refused(builder, builder->bytes->len, "damaged header");
    log_builder_header(builder)->version++;
    assert_refused(builder, builder->bytes->len, "upgrade");
    log_builder_header(builder)->magic[0]++;
    assert_refused(builder, builder->bytes->len, "not a perf-js log");
}

static void late_code_comes_at_the_time_when_it_could_run(void **state G_GNUC_UNUSED)
{
    g_autoptr(log_builder) builder = log_builder_new(1);

    ((struct side_engine *)(log_builder_header(builder) + 1))->logs_code_late = 1;
    log_builder_bare(builder, SIDE_MARKER, 10);
    log_builder_bare(builder, SIDE_MARKER, 30);
    log_builder_code(builder, 40, 0x1000, 64, "prompt");

    size_t late = builder->bytes->len;
    log_builder_code(builder, 50, 0x2000, 64, "late");
    ((struct side_code *)(builder->bytes->data + late))->start_time = 20;
    g_byte_array_append(builder->bytes, (const uint8_t[SIDE_LOG_ALIGNMENT]){0}, SIDE_LOG_ALIGNMENT);

    struct feed *feed = side_log_feed(log_builder_open(builder, builder->bytes->len, NULL));
    struct change change;

    for (uint64_t time = 10; time <= 40; time += 10) {
        assert_true(feed->next(feed, &change));
        assert_int_equal(change.time, time);
        assert_int_equal(change.type, time % 20 ? CHANGE_MARKER : CHANGE_ADD);
    }
    assert_false(feed->next(feed, &change));
    feed->free(feed);
}

/* Its bytes, which start with `position`, serve as its position table. */
static void add_placed_bytecode(struct log_builder *builder, uint32_t script, const char *name,
                                uint8_t position)
{
    size_t start = builder->bytes->len;

    log_builder_bytecode(builder, 10, 0x1000, script, name);

    struct side_bytecode *fields = (struct side_bytecode *)(builder->bytes->data + start);
    fields->positions = fields->bytes;
    builder->bytes->data[start + fields->bytes.offset] = position;
}

static void bytecode_logged_again_keeps_its_name(void **state G_GNUC_UNUSED)
{
    static const char *const expected[] = {"JS:~f", "JS:~g", "JS:~f", ""};
    g_autoptr(log_builder) builder = log_builder_new(1);
    uint32_t script = log_builder_script(builder, 2, "/a.js");
    struct change change;

    add_placed_bytecode(builder, script, "JS:~f", 1);
    add_placed_bytecode(builder, script, "JS:~g", 2);
    add_placed_bytecode(builder, script, "", 1);
    add_placed_bytecode(builder, script, "", 3);

    struct feed *feed = side_log_feed(log_builder_open(builder, builder->bytes->len, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        assert_true(feed->next(feed, &change));
        assert_string_equal(text_intern(change.add.code->name), expected[i]);
    }
    feed->free(feed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_log_gives_its_changes),
        cmocka_unit_test(cut_at_any_byte_keeps_whole_records_and_says_so),
        cmocka_unit_test(damaged_size_or_id_stops_at_that_record),
        cmocka_unit_test(any_damaged_byte_spares_the_records_before_it),
        cmocka_unit_test(late_code_comes_at_the_time_when_it_could_run),
        cmocka_unit_test(bytecode_logged_again_keeps_its_name),
        cmocka_unit_test(bad_header_is_refused_with_its_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
