/* Files that are cut, corrupt or not recordings at all. */
#include "perfdata_builder.h"

#include "format/side_log.h"

#define SAMPLE_COUNT 20
#define SAMPLE_SIZE 32
#define CORRUPTION_COUNT 4000

static GByteArray *build_samples(size_t count)
{
    GByteArray *records = g_byte_array_new();

    for (size_t i = 1; i <= count; i++)
        put_sample(records, i, i);
    return records;
}

static void a_cut_at_any_byte_keeps_all_before_it(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr(0);
    g_autoptr(GByteArray) records = build_samples(SAMPLE_COUNT);

    for (int is_pipe_mode = 0; is_pipe_mode <= 1; is_pipe_mode++) {
        g_autoptr(GByteArray) file = build_file((struct built_file){
            .attrs = &attr,
            .records = records,
            .is_pipe_mode = is_pipe_mode,
            .feature = is_pipe_mode ? 0 : PERF_FEATURE_ARCH,
            .feature_content = {(const uint8_t *)"\4\0\0\0arm", 8},
        });
        g_autoptr(Outcome) whole = read_content(file->data, file->len);
        size_t start =
            (uint8_t *)memmem(file->data, file->len, records->data, records->len) - file->data;

        for (size_t size = 1; size < file->len; size++) {
            g_autoptr(Outcome) cut = read_content(file->data, size);

            if (size < start) {
                assert_contains(cut->error, "cut short");
                continue;
            }

            assert_string_equal(cut->error, "");
            assert_int_equal(cut->events->len, MIN((size - start) / SAMPLE_SIZE, SAMPLE_COUNT));
            assert_true(g_str_has_prefix(whole->text->str, cut->text->str));

            /* Pipe mode states no size, so a cut between records cannot be told from the end. */
            if (!is_pipe_mode || (size - start) % SAMPLE_SIZE)
                assert_contains(cut->warnings, "cut short");
        }
    }
}

static void a_cut_compressed_record_keeps_its_whole_blocks(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr(0);
    g_autoptr(GByteArray) records = build_samples(10000);
    g_autoptr(GByteArray) compressed = build_compressed(records, RECORD_COMPRESSED2, 65000);
    g_autoptr(GByteArray) file =
        build_file((struct built_file){.attrs = &attr, .records = compressed});

    g_autoptr(Outcome) cut = read_content(file->data, file->len - 20);
    assert_string_equal(cut->error, "");
    assert_contains(cut->warnings, "cut short");
    assert_in_range(cut->events->len, 8000, 9999);
}

static void a_killed_perfs_file_is_read_to_its_end(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr(0);
    g_autoptr(GByteArray) records = build_samples(SAMPLE_COUNT);
    g_autoptr(GByteArray) file =
        build_file((struct built_file){.attrs = &attr, .records = records});
    ((struct perf_file_header *)file->data)->data.size = 0;

    g_autoptr(Outcome) outcome = read_content(file->data, file->len - 1);
    assert_string_equal(outcome->error, "");
    assert_contains(outcome->warnings, "perf was killed");
    assert_int_equal(outcome->events->len, SAMPLE_COUNT - 1);
}

static void perfs_messages_end_a_pipe(void **state G_GNUC_UNUSED)
{
    const char message[] = "[ perf record: Woken up 1 times to write data ]\n";
    struct perf_event_attr attr = built_attr(0);
    g_autoptr(GByteArray) records = build_samples(SAMPLE_COUNT);
    g_byte_array_append(records, (const uint8_t *)message, strlen(message));

    g_autoptr(Outcome) outcome =
        read_built((struct built_file){.attrs = &attr, .records = records, .is_pipe_mode = true});
    assert_string_equal(outcome->error, "");
    assert_contains(outcome->warnings, "text in place of records");
    assert_int_equal(outcome->events->len, SAMPLE_COUNT);
}

static void expect_error(const GByteArray *records, const char *part)
{
    struct perf_event_attr attr = built_attr(PERF_SAMPLE_CALLCHAIN);
    g_autoptr(Outcome) outcome =
        read_built((struct built_file){.attrs = &attr, .records = records});

    assert_contains(outcome->error, part);
}

static void impossible_sizes_are_errors(void **state G_GNUC_UNUSED)
{
    g_autoptr(GByteArray) records = g_byte_array_new();
    put_record(records, PERF_RECORD_SAMPLE, 0, WORDS(1, BUILT_THREAD, 1, 1ULL << 61));
    expect_error(records, "too short for what it holds");

    struct perf_event_header *header = (struct perf_event_header *)records->data;
    header->size = 0;
    expect_error(records, "no valid record at byte");
    header->size = 1000;
    expect_error(records, "runs past the end");
    *header = (struct perf_event_header){.type = RECORD_COMPRESSED, .size = records->len};
    expect_error(records, "cannot be unpacked");
}

static void a_decompression_bomb_is_refused(void **state G_GNUC_UNUSED)
{
    /* One record repeated costs zstd a few bytes for each block of 128 KB. */
    uint8_t body[1024 - sizeof(struct perf_event_header)];
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (size_t i = 0; i < sizeof body; i++)
        body[i] = g_rand_int(random);

    g_autoptr(GByteArray) plain = g_byte_array_new();
    while (plain->len < 64 << 20)
        put_record(plain, PERF_RECORD_AUX, 0, body, sizeof body);

    g_autoptr(GByteArray) frame = build_compressed(plain, RECORD_COMPRESSED, 65000);
    g_autoptr(GByteArray) records = g_byte_array_new();
    for (int i = 0; i < 100; i++)
        g_byte_array_append(records, frame->data, frame->len);

    expect_error(records, "expands more than");
}

/* A file with every kind of part, for corruption to hit. */
static GByteArray *build_varied_file(bool is_pipe_mode)
{
    struct perf_event_attr attr =
        built_attr(PERF_SAMPLE_ID | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN);
    attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;

    const uint64_t id = BUILT_FIRST_ID;
    g_autoptr(GByteArray) records = g_byte_array_new();
    put_record(records, PERF_RECORD_MMAP, 0,
               WORDS(BUILT_THREAD, 1, 2, 3, 'p', BUILT_THREAD, 1, id));
    put_record(records, PERF_RECORD_SAMPLE, 0,
               WORDS(1, BUILT_THREAD, 2, id + 1, 1, 5, id, 2, CONTEXT_USER_DEFERRED, 77));
    put_round(records);
    put_record(records, RECORD_CALLCHAIN_DEFERRED, 0, WORDS(77, 1, 5, BUILT_THREAD, 3, id));

    g_autoptr(GByteArray) compressed = build_compressed(records, RECORD_COMPRESSED2, 40);
    g_byte_array_append(records, compressed->data, compressed->len);
    put_record(records, RECORD_TRACING_DATA, 0, WORDS(0));

    const uint32_t names[] = {1, 0, 0, 4, 'x'};
    return build_file((struct built_file){
        .attrs = (struct perf_event_attr[]){attr, attr},
        .attr_count = 2,
        .records = records,
        .is_pipe_mode = is_pipe_mode,
        .feature = PERF_FEATURE_EVENT_DESC,
        .feature_content = {(const uint8_t *)names, sizeof names},
    });
}

static void corruption_gives_valid_events_or_a_named_error(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    size_t error_count = 0;

    for (size_t i = 0; i < CORRUPTION_COUNT; i++) {
        g_autoptr(GByteArray) file = build_varied_file(i % 2);

        for (int left = g_rand_int_range(random, 1, 5); left; left--) {
            uint8_t extreme = g_rand_boolean(random) ? 0 : UINT8_MAX;

            file->data[g_rand_int_range(random, PERF_FILE_MAGIC_SIZE, (int)file->len)] =
                g_rand_boolean(random) ? extreme : g_rand_int(random);
        }

        g_autoptr(Outcome) outcome = read_content(file->data, file->len);
        if (*outcome->error) {
            assert_true(strstr(outcome->error, "corrupt") || strstr(outcome->error, "--threads"));
            error_count++;
        }
    }
    assert_in_range(error_count, CORRUPTION_COUNT / 10, CORRUPTION_COUNT * 9 / 10);
}

static void other_files_are_named_for_what_they_are(void **state G_GNUC_UNUSED)
{
    const char *cases[][2] = {
        {"", "is empty"},
        {"DTiJ....", "is a jitdump"},
        {SIDE_LOG_MAGIC, "is a perf-js side log"},
        {"\xef\xbb\xbf\r\n{\"nodes\":[]}", "looks like JSON"},
        {PERF_FILE_MAGIC_BIG_ENDIAN, "big-endian"},
        {"\x1f\x8b\x08", "unpack it first"},
        {"console.log(1)", "is not a perf.data"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Outcome) outcome = read_content(cases[i][0], strlen(cases[i][0]));
        assert_contains(outcome->error, cases[i][1]);
    }

    g_autoptr(Outcome) missing = read_path("no-such-folder/perf.data");
    assert_contains(missing->error, "make a recording first");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_at_any_byte_keeps_all_before_it),
        cmocka_unit_test(a_cut_compressed_record_keeps_its_whole_blocks),
        cmocka_unit_test(a_killed_perfs_file_is_read_to_its_end),
        cmocka_unit_test(perfs_messages_end_a_pipe),
        cmocka_unit_test(impossible_sizes_are_errors),
        cmocka_unit_test(a_decompression_bomb_is_refused),
        cmocka_unit_test(corruption_gives_valid_events_or_a_named_error),
        cmocka_unit_test(other_files_are_named_for_what_they_are),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
