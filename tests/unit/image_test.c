/* Replaying a side log: what an address means at a time. */
#include "base/text.h"
#include "code/image.h"
#include "side_log_builder.h"

#include <setjmp.h>

#include <cmocka.h>

#define MS UINT64_C(1000000)
#define START (5000 * MS)        /* on the engine's clock */
#define CLOCK_OFFSET (7777 * MS) /* of the recording's clock */

static void see_marker(struct image *image, uint64_t engine_time, uint64_t recording_time)
{
    struct marker marker = {.log_id = BUILT_LOG_ID, .time = engine_time & CLOCK_MARKER_TIME_MASK};

    image_see_marker(image, &marker, recording_time);
}

static struct image *open_image(struct log_builder *builder)
{
    struct image *image = image_new(1, NULL);

    g_byte_array_append(builder->bytes, (const uint8_t[SIDE_LOG_ALIGNMENT]){0}, SIDE_LOG_ALIGNMENT);
    image_set_log(image, BUILT_LOG_ID, log_builder_open(builder, builder->bytes->len, NULL));
    return image;
}

static struct image *open_recorded_from_start(struct log_builder *builder)
{
    struct image *image = open_image(builder);
    uint64_t start = log_builder_header(builder)->time;

    see_marker(image, start, start + CLOCK_OFFSET);
    return image;
}

/* Advances to a time on the engine's clock. Gives "" where there is no code. */
static const char *name_at(struct image *image, uint64_t time, uint64_t address)
{
    int64_t offset = 0;

    image_advance(image, time + CLOCK_OFFSET);
    const struct code *code = address_map_find_code(image_addresses(image), address, &offset);
    return code ? text_intern(code->name) : "";
}

static void add_move(struct log_builder *builder, uint64_t time, uint64_t from, uint64_t to,
                     uint64_t size)
{
    log_builder_move(
        builder, (struct side_move){.old_address = from, .new_address = to, .size = size}, time);
}

static void reused_address_changes_its_name_on_time(void **state G_GNUC_UNUSED)
{
    g_autoptr(log_builder) builder = log_builder_new(START);

    log_builder_code(builder, START + 10 * MS, 0x1000, 0x100, "old");
    log_builder_code(builder, START + 20 * MS, 0x1080, 0x100, "new");
    struct image *image = open_recorded_from_start(builder);

    assert_string_equal(name_at(image, START + 9 * MS, 0x1090), "");
    assert_string_equal(name_at(image, START + 19 * MS, 0x1090), "old");
    uint32_t epoch = address_map_epoch(image_addresses(image));
    uint32_t epoch_here = address_map_epoch_at(image_addresses(image), 0x1000);
    uint32_t epoch_elsewhere = address_map_epoch_at(image_addresses(image), 0x21000);

    assert_string_equal(name_at(image, START + 20 * MS, 0x1090), "new");
    assert_string_equal(name_at(image, START + 20 * MS, 0x1000), "");
    assert_int_not_equal(address_map_epoch(image_addresses(image)), epoch);
    assert_int_not_equal(address_map_epoch_at(image_addresses(image), 0x1000), epoch_here);
    assert_int_equal(address_map_epoch_at(image_addresses(image), 0x21000), epoch_elsewhere);
    image_free(image);
}

static void moved_bytecode_keeps_its_name_and_offsets(void **state G_GNUC_UNUSED)
{
    g_autoptr(log_builder) builder = log_builder_new(START);
    int64_t offset = 0;

    log_builder_bytecode(builder, START, 0x1000, 0, "f");
    add_move(builder, START + 10 * MS, 0x1000, 0x2000, BUILT_BYTECODE_SIZE);
    log_builder_bytecode(builder, START + 20 * MS, 0x1000, 0, "g");
    struct image *image = open_recorded_from_start(builder);

    assert_string_equal(name_at(image, START + 10 * MS, 0x1000), "f");
    assert_string_equal(name_at(image, START + 20 * MS, 0x1000), "g");
    assert_string_equal(name_at(image, START + 20 * MS, 0x2000), "f");

    struct code *code =
        address_map_find_code(image_addresses(image), 0x2000 + BYTECODE_OFFSET_UNKNOWN, &offset);
    assert_int_equal(offset, BYTECODE_OFFSET_UNKNOWN);
    assert_int_equal(address_map_code_address(image_addresses(image), code), 0x2000);
    image_free(image);
}

static void unknown_object_moving_in_evicts_the_dead(void **state G_GNUC_UNUSED)
{
    g_autoptr(log_builder) builder = log_builder_new(START);

    log_builder_code(builder, START, 0x1000, 0x100, "dead");
    add_move(builder, START + 10 * MS, 0x9000, 0x10f0, 0x40);
    struct image *image = open_recorded_from_start(builder);

    assert_string_equal(name_at(image, START, 0x10f0), "dead");
    assert_string_equal(name_at(image, START + 10 * MS, 0x10f0), "");
    image_free(image);
}

static void a_delayed_marker_does_not_hold_back_new_code(void **state G_GNUC_UNUSED)
{
    g_autoptr(log_builder) builder = log_builder_new(START);

    log_builder_code(builder, START, 0x1000, 0x100, "dead");
    log_builder_code(builder, START + 150 * MS, 0x1000, 0x100, "new");
    struct image *image = open_recorded_from_start(builder);

    see_marker(image, START + 110 * MS, START + 140 * MS + CLOCK_OFFSET);
    assert_string_equal(name_at(image, START + 149 * MS, 0x1000), "dead");
    assert_string_equal(name_at(image, START + 151 * MS, 0x1000), "new");
    image_free(image);
}

static void attaching_replays_up_to_the_marker_that_is_still_to_come(void **state G_GNUC_UNUSED)
{
    g_autoptr(log_builder) builder = log_builder_new(START);

    log_builder_code(builder, START, 0x1000, 0x100, "dead");
    log_builder_bare(builder, SIDE_MARKER, START + 500 * MS);
    log_builder_code(builder, START + 550 * MS, 0x1000, 0x100, "warm");
    log_builder_bare(builder, SIDE_MARKER, START + 9000 * MS);
    log_builder_code(builder, START + 9001 * MS, 0x1000, 0x100, "later");
    struct image *image = open_image(builder);

    see_marker(image, START + 500 * MS, 0);
    assert_string_equal(name_at(image, START + 8000 * MS, 0x1000), "warm");

    see_marker(image, START + 9000 * MS, START + 9000 * MS + CLOCK_OFFSET);
    assert_string_equal(name_at(image, START + 9000 * MS, 0x1000), "warm");
    assert_string_equal(name_at(image, START + 9001 * MS, 0x1000), "later");
    image_free(image);
}

static void marker_times_wrap(void **state G_GNUC_UNUSED)
{
    uint64_t wrap = CLOCK_MARKER_TIME_MASK + 1;
    g_autoptr(log_builder) builder = log_builder_new(3 * wrap - MS);

    log_builder_code(builder, 3 * wrap + 10 * MS, 0x1000, 0x100, "f");
    struct image *image = open_recorded_from_start(builder);

    see_marker(image, 3 * wrap + MS, 3 * wrap + MS + CLOCK_OFFSET);
    assert_string_equal(name_at(image, 3 * wrap + 9 * MS, 0x1000), "");
    assert_string_equal(name_at(image, 3 * wrap + 10 * MS, 0x1000), "f");
    image_free(image);
}

static void attaching_to_a_process_older_than_one_wrap(void **state G_GNUC_UNUSED)
{
    uint64_t late = START + CLOCK_MARKER_TIME_MASK + 500 * MS;
    g_autoptr(log_builder) builder = log_builder_new(START);

    log_builder_code(builder, START, 0x1000, 0x100, "dead");
    log_builder_bare(builder, SIDE_MARKER, late);
    log_builder_code(builder, late + MS, 0x1000, 0x100, "warm");
    struct image *image = open_image(builder);

    see_marker(image, late, 0);
    assert_string_equal(name_at(image, late + 900 * MS, 0x1000), "warm");
    image_free(image);
}

static void nothing_is_named_after_the_agent_stopped(void **state G_GNUC_UNUSED)
{
    g_autoptr(log_builder) builder = log_builder_new(START);

    log_builder_code(builder, START, 0x1000, 0x100, "f");
    log_builder_header(builder)->stop_time = START + 10 * MS;
    struct image *image = open_recorded_from_start(builder);

    assert_string_equal(name_at(image, START + 9 * MS, 0x1000), "f");
    assert_string_equal(name_at(image, START + 10 * MS, 0x1000), "");
    assert_int_equal(builder->warnings->messages->len, 1);
    image_free(image);
}

static void child_keeps_its_parents_executable_memory(void **state G_GNUC_UNUSED)
{
    struct image *parent = image_new(1, NULL);
    struct mapping_event mapping = {.start = 0x1000, .size = 0x1000, .executable = true};

    address_map_add_mapping(image_addresses(parent), &mapping, NULL);
    struct image *child = image_new(2, parent);

    assert_true(address_map_is_executable(image_addresses(child), 0x1800));
    assert_false(address_map_is_executable(image_addresses(child), 0x2000));
    image_free(child);
    image_free(parent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(child_keeps_its_parents_executable_memory),
        cmocka_unit_test(reused_address_changes_its_name_on_time),
        cmocka_unit_test(moved_bytecode_keeps_its_name_and_offsets),
        cmocka_unit_test(unknown_object_moving_in_evicts_the_dead),
        cmocka_unit_test(a_delayed_marker_does_not_hold_back_new_code),
        cmocka_unit_test(attaching_replays_up_to_the_marker_that_is_still_to_come),
        cmocka_unit_test(marker_times_wrap),
        cmocka_unit_test(attaching_to_a_process_older_than_one_wrap),
        cmocka_unit_test(nothing_is_named_after_the_agent_stopped),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
