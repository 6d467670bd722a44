/* Every container gives all its records, in time order. */
#include "perfdata_builder.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define RING_COUNT 4
#define ROUND_COUNT 100
#define SAMPLE_COUNT (RING_COUNT * ROUND_COUNT * 200) /* fills several chunks */

/*
 * Imitates perf: the rings are emptied one after another while time goes on, so rounds overlap.
 * Many times are equal, and each ip is the sample's place in the order of writing.
 */
static void put_rings(GByteArray *files[RING_COUNT], bool has_rounds)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint64_t emptied_at[RING_COUNT] = {1, 1, 1, 1};
    uint64_t now = 1;
    uint64_t place = 0;

    for (size_t turn = 0; turn < RING_COUNT * ROUND_COUNT; turn++) {
        size_t ring = turn % RING_COUNT;
        size_t count = SAMPLE_COUNT / RING_COUNT / ROUND_COUNT;

        now += g_rand_int_range(random, 1, 100);
        for (size_t i = 0; i < count; i++)
            put_sample(files[ring], place++,
                       emptied_at[ring] + (now - emptied_at[ring]) * i / count);
        emptied_at[ring] = now;

        if (has_rounds && ring == RING_COUNT - 1)
            put_round(files[ring]);
    }
}

static GByteArray *build_records(bool has_rounds)
{
    GByteArray *records = g_byte_array_new();

    put_rings((GByteArray *[]){records, records, records, records}, has_rounds);
    return records;
}

static void assert_sorted(const struct outcome *outcome, bool is_stable)
{
    assert_string_equal(outcome->error, "");
    assert_string_equal(outcome->warnings, "");
    assert_int_equal(outcome->events->len, SAMPLE_COUNT);

    g_autofree bool *seen = g_new0(bool, SAMPLE_COUNT);
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        const struct event *event = &EVENT_AT(outcome, i);
        const struct event *previous = i ? event - 1 : event;

        assert_true(event->sample.ip < SAMPLE_COUNT && !seen[event->sample.ip]);
        seen[event->sample.ip] = true;

        assert_true(previous->time <= event->time);
        if (is_stable && previous->time == event->time)
            assert_true(previous->sample.ip <= event->sample.ip);
    }
}

static void single_files_sort_stably(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr(0);

    for (int has_rounds = 0; has_rounds <= 1; has_rounds++) {
        g_autoptr(GByteArray) plain = build_records(has_rounds);
        g_autoptr(GByteArray) compressed = build_compressed(plain, RECORD_COMPRESSED, 1001);
        g_autoptr(GByteArray) compressed2 = build_compressed(plain, RECORD_COMPRESSED2, 60001);
        const GByteArray *forms[] = {plain, compressed, compressed2};

        for (size_t i = 0; i < 2 * G_N_ELEMENTS(forms); i++) {
            g_autoptr(Outcome) outcome = read_built((struct built_file){
                .attrs = &attr, .records = forms[i / 2], .is_pipe_mode = i % 2});
            assert_sorted(outcome, true);
        }
    }
}

static void write_file(const char *path, const GByteArray *content)
{
    assert_true(g_file_set_contents_full(path, (const char *)content->data, content->len,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static void threads_folders_merge(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder = g_dir_make_tmp("perf js é XXXXXX", NULL);
    g_autoptr(Outcome) empty = read_path(folder);
    assert_contains(empty->error, "not one from `perf record --threads`");

    struct perf_event_attr attr = built_attr(0);
    g_autoptr(GByteArray) records = g_byte_array_new();
    put_record(records, RECORD_FINISHED_INIT, 0, NULL, 0);
    g_autoptr(GByteArray) header = build_file((struct built_file){
        .attrs = &attr, .records = records, .feature = PERF_FEATURE_DIR_FORMAT});
    g_autofree char *header_path = g_build_filename(folder, "data", NULL);
    write_file(header_path, header);

    g_autoptr(Outcome) alone = read_path(folder);
    assert_contains(alone->error, "only the header");

    g_autoptr(GByteArray) first = g_byte_array_new();
    g_autoptr(GByteArray) second = g_byte_array_new();
    put_rings((GByteArray *[]){first, second, second, second}, false);
    g_autoptr(GByteArray) compressed = build_compressed(second, RECORD_COMPRESSED, 5000);

    g_autofree char *first_path = g_strconcat(header_path, ".0", NULL);
    g_autofree char *second_path = g_strconcat(header_path, ".1", NULL);
    write_file(first_path, first);
    write_file(second_path, compressed);
    g_autoptr(Outcome) outcome = read_path(folder);

    g_unlink(first_path);
    g_unlink(second_path);
    g_unlink(header_path);
    g_rmdir(folder);
    assert_sorted(outcome, false);
}

static struct outcome *read_through_stdin(const GByteArray *content)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], content->data, content->len), content->len);
    close(ends[1]);

    int saved = dup(STDIN_FILENO);
    dup2(ends[0], STDIN_FILENO);
    struct outcome *outcome = read_path("-");
    dup2(saved, STDIN_FILENO);

    close(saved);
    close(ends[0]);
    return outcome;
}

static void standard_input_takes_both_modes_with_time_zero_first(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr(0);
    g_autoptr(GByteArray) records = g_byte_array_new();
    put_sample(records, 1, 5);
    put_record(records, PERF_RECORD_COMM, 0, WORDS(BUILT_THREAD, 'n', 0, 0));

    const uint32_t names[] = {/* events */ 1, /* attr size */ 0, /* ids */ 0, /* size */ 4, 'x'};
    for (int is_pipe_mode = 0; is_pipe_mode <= 1; is_pipe_mode++) {
        g_autoptr(GByteArray) content = build_file((struct built_file){
            .attrs = &attr,
            .records = records,
            .is_pipe_mode = is_pipe_mode,
            .feature = PERF_FEATURE_EVENT_DESC,
            .feature_content = {(const uint8_t *)names, sizeof names},
        });
        g_autoptr(Outcome) outcome = read_through_stdin(content);

        assert_clean(outcome, "0 name n\n5 sample 0 ip=1 period=1000\n");
        assert_string_equal(outcome->source_names->str, "x;");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_files_sort_stably),
        cmocka_unit_test(threads_folders_merge),
        cmocka_unit_test(standard_input_takes_both_modes_with_time_zero_first),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
