/* What each kind of record becomes. */
#include "corpus.h"
#include "perfdata_builder.h"

#include "perfdata/event_names.h"

#define USER PERF_RECORD_MISC_USER
#define SAMPLE(records, ...) put_record(records, PERF_RECORD_SAMPLE, USER, WORDS(__VA_ARGS__))
#define PATH_A 0x612f /* "/a" */

static void expect(const struct perf_event_attr *attrs, size_t count, const GByteArray *records,
                   const char *text)
{
    for (int is_pipe_mode = 0; is_pipe_mode <= 1; is_pipe_mode++) {
        g_autoptr(Outcome) outcome = read_built((struct built_file){
            .attrs = attrs, .attr_count = count, .records = records, .is_pipe_mode = is_pipe_mode});
        assert_clean(outcome, text);
    }
}

static void check_samples(const char *path, uint64_t expected)
{
    g_autoptr(Outcome) outcome = read_path(path);

    assert_string_equal(outcome->error, "");
    assert_string_equal(outcome->warnings, "");
    assert_int_equal(outcome->sample_records, expected);
}

static void corpus_gives_perfs_counts(void **state G_GNUC_UNUSED)
{
    corpus_check_rows("samples.tsv", check_samples);
}

static void every_sample_field_is_read_or_skipped(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr((PERF_SAMPLE_MAX - 1) & ~PERF_SAMPLE_WEIGHT);
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED;
    attr.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | BRANCH_SAMPLE_COUNTERS;
    attr.sample_regs_user = 0x101;

    g_autoptr(GByteArray) records = g_byte_array_new();
    SAMPLE(records, BUILT_FIRST_ID, 1, BUILT_THREAD, 50, /* address */ 60, BUILT_FIRST_ID, 0, 0,
           /* period */ 70, /* counter */ 0, 0, /* chain */ 2, PERF_CONTEXT_USER, 1,
           /* raw */ PAIR(4, 0), /* branches */ 1, 0, 0, 0, 0, 0,
           /* registers */ PERF_SAMPLE_REGS_ABI_64, 11, 12, /* stack */ 16, 21, 22, 8,
           /* weight */ PAIR(80, 81), 0, 0, 0, 0, 0, 0, 0, 0);

    g_autoptr(Outcome) outcome =
        read_built((struct built_file){.attrs = &attr, .records = records});
    assert_clean(outcome, "50 sample 0 ip=1 period=70 user=1 registers=11,12 stack=21\n");

    const struct event *event = &EVENT_AT(outcome, 0);
    assert_int_equal(event->pid, BUILT_PID);
    assert_int_equal(event->tid, BUILT_TID);
    assert_int_equal(event->sample.address, 60);
    assert_int_equal(event->sample.raw.size, 4);
    assert_int_equal(event->sample.weight, 80);
    assert_int_equal(event->sample.register_mask, 0x101);
}

static void state_of_a_32_bit_process_is_left_out(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
    attr.sample_regs_user = 1;

    g_autoptr(GByteArray) records = g_byte_array_new();
    SAMPLE(records, 1, BUILT_THREAD, 1, PERF_SAMPLE_REGS_ABI_32, 11, /* stack */ 8, 21, 8);

    expect(&attr, 1, records, "1 sample 0 ip=1 period=1000\n");
}

static void mappings_that_perf_gave_up_on_are_said(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr(0);
    g_autoptr(GByteArray) records = g_byte_array_new();

    put_record(records, PERF_RECORD_MMAP, USER | PERF_RECORD_MISC_PROC_MAP_PARSE_TIMEOUT,
               WORDS(BUILT_THREAD, 0x1000, 0x1000, 0, PATH_A, BUILT_THREAD, 0));

    g_autoptr(Outcome) outcome =
        read_built((struct built_file){.attrs = &attr, .records = records});
    assert_contains(outcome->warnings, "lacks some mappings of process 7");
}

static void chains_split_at_markers_and_share_one_limit(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr(PERF_SAMPLE_CALLCHAIN);
    attr.sample_max_stack = 4;

    g_autoptr(GByteArray) records = g_byte_array_new();
    SAMPLE(records, 1, BUILT_THREAD, 1, 5, PERF_CONTEXT_KERNEL, 1, PERF_CONTEXT_USER, 2, 3);
    SAMPLE(records, 1, BUILT_THREAD, 2, 6, PERF_CONTEXT_KERNEL, 1, 2, PERF_CONTEXT_USER, 3, 4);
    SAMPLE(records, 1, BUILT_THREAD, 3, 6, PERF_CONTEXT_HV, 9, PERF_CONTEXT_KERNEL, 1,
           PERF_CONTEXT_GUEST_USER, 9);
    SAMPLE(records, 1, BUILT_THREAD, 4, 0);

    expect(&attr, 1, records,
           "1 sample 0 ip=1 period=1000 kernel=1 user=2,3\n"
           "2 sample 0 ip=1 period=1000 kernel=1,2 user=3,4 cut\n"
           "3 sample 0 ip=1 period=1000 kernel=1\n"
           "4 sample 0 ip=1 period=1000\n");
}

static void ids_choose_among_attrs_of_any_size(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attrs[] = {built_attr(PERF_SAMPLE_IDENTIFIER),
                                      built_attr(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_PERIOD)};
    attrs[1].config = PERF_COUNT_SW_PAGE_FAULTS;
    attrs[1].exclude_kernel = 1;

    g_autoptr(GByteArray) records = g_byte_array_new();
    SAMPLE(records, BUILT_FIRST_ID + 1, 2, BUILT_THREAD, 20, 5);
    SAMPLE(records, BUILT_FIRST_ID, 1, BUILT_THREAD, 10);

    for (size_t size = PERF_ATTR_SIZE_VER0; size <= 256; size += 8) {
        g_autoptr(Outcome) outcome = read_built((struct built_file){.attrs = attrs,
                                                                    .attr_count = 2,
                                                                    .attr_size = size,
                                                                    .records = records,
                                                                    .is_pipe_mode = size % 16});

        assert_clean(outcome, "10 sample 0 ip=1 period=1000\n20 sample 1 ip=2 period=5\n");
        assert_string_equal(outcome->source_names->str, "cpu-clock;page-faults:u;");
    }
}

static void group_reads_give_each_counters_growth(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr(PERF_SAMPLE_ID | PERF_SAMPLE_READ);
    attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
    attr.inherit = 1;
    struct perf_event_attr attrs[] = {attr, attr};

    const uint64_t id = BUILT_FIRST_ID;
    g_autoptr(GByteArray) records = g_byte_array_new();
    SAMPLE(records, 1, BUILT_THREAD, 1, id, 2, 10, id, 3, id + 1);
    SAMPLE(records, 1, PAIR(BUILT_PID, 9), 2, id, 2, 12, id, 0, id + 1);
    SAMPLE(records, 1, BUILT_THREAD, 3, id, 2, 25, id, 3, id + 1);

    expect(attrs, 2, records,
           "1 sample 0 ip=1 period=10\n1 sample 1 ip=1 period=3\n"
           "2 sample 0 ip=1 period=12\n3 sample 0 ip=1 period=15\n");
}

static void deferred_chains_join_their_samples_in_time_order(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr(PERF_SAMPLE_CALLCHAIN);
    g_autoptr(GByteArray) records = g_byte_array_new();
    g_autoptr(GString) expected = g_string_new("1 sample 0 ip=1 period=1000 kernel=1 user=5,6\n");

    SAMPLE(records, 1, BUILT_THREAD, 1, 4, PERF_CONTEXT_KERNEL, 1, CONTEXT_USER_DEFERRED, 77);
    for (unsigned time = 2; time < 1000; time++) {
        SAMPLE(records, 2, PAIR(BUILT_PID, 9), time, 0);
        put_round(records);
        g_string_append_printf(expected, "%u sample 0 ip=2 period=1000\n", time);
    }
    put_record(records, RECORD_CALLCHAIN_DEFERRED, USER, WORDS(77, 2, 5, 6, BUILT_THREAD, 1000));
    SAMPLE(records, 3, BUILT_THREAD, 1001, 2, CONTEXT_USER_DEFERRED, 77);
    g_string_append(expected, "1001 sample 0 ip=3 period=1000 user=5,6\n");
    expect(&attr, 1, records, expected->str);

    SAMPLE(records, 4, BUILT_THREAD, 1002, 4, PERF_CONTEXT_KERNEL, 4, CONTEXT_USER_DEFERRED, 78);
    g_autoptr(Outcome) outcome =
        read_built((struct built_file){.attrs = &attr, .records = records});
    assert_contains(outcome->text->str, "1002 sample 0 ip=4 period=1000 kernel=4\n");
    assert_contains(outcome->warnings, "lacks the deferred call chains");
}

static void each_loss_counts_once(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr(0);
    attr.read_format = PERF_FORMAT_LOST;

    g_autoptr(GByteArray) records = g_byte_array_new();
    put_record(records, PERF_RECORD_LOST, 0, WORDS(BUILT_FIRST_ID, 10, BUILT_THREAD, 1));
    put_record(records, PERF_RECORD_LOST_SAMPLES, 0, WORDS(2, BUILT_THREAD, 2));
    put_record(records, PERF_RECORD_LOST_SAMPLES, 0, WORDS(13, 0, 0));
    put_record(records, PERF_RECORD_LOST_SAMPLES, RECORD_MISC_LOST_SAMPLES_BPF, WORDS(99, 0, 0));

    expect(&attr, 1, records, "1 lost 10\n2 lost 2\n0 lost 3\n");
}

static void mappings_get_build_ids_from_the_record_or_the_table(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr(0);
    g_autoptr(GByteArray) records = g_byte_array_new();
    put_record(records, PERF_RECORD_MMAP2, USER,
               WORDS(BUILT_THREAD, 4096, 8192, 512, 0, 33, 34, 0, PATH_A, 0, 0));
    put_record(records, PERF_RECORD_MMAP2,
               USER | PERF_RECORD_MISC_MMAP_BUILD_ID | PERF_RECORD_MISC_MMAP_DATA,
               WORDS(BUILT_THREAD, 0, 1, 0, PAIR(2, 0xffcdab), 0, 0, 0, PATH_A, 0, 0));

    g_autoptr(GByteArray) table = g_byte_array_new();
    put_record(table, 0, USER | RECORD_MISC_BUILD_ID_SIZE,
               "pid_"
               "0123456789abcdefghij"
               "\x03\0\0\0"
               "/a\0",
               32);

    g_autoptr(Outcome) outcome =
        read_built((struct built_file){.attrs = &attr,
                                       .records = records,
                                       .feature = PERF_FEATURE_BUILD_ID,
                                       .feature_content = {table->data, table->len}});
    assert_clean(outcome, "0 mapping /a\n0 mapping /a\n");

    const struct mapping_event *code = &EVENT_AT(outcome, 0).mapping;
    assert_int_equal(EVENT_AT(outcome, 0).pid, BUILT_PID);
    assert_true(code->executable && code->start == 4096 && code->size == 8192);
    assert_true(code->file_offset == 512 && code->inode == 33 && code->inode_generation == 34);
    assert_memory_equal(&code->build_id, &((struct build_id){"012", 3}), sizeof(struct build_id));

    const struct mapping_event *data = &EVENT_AT(outcome, 1).mapping;
    assert_true(!data->executable && data->inode == 0);
    assert_memory_equal(&data->build_id, &((struct build_id){{0xab, 0xcd}, 2}),
                        sizeof(struct build_id));
}

static void thread_records_name_their_threads(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr(PERF_SAMPLE_CPU);
    g_autoptr(GByteArray) records = g_byte_array_new();
    put_record(records, PERF_RECORD_FORK, 0, WORDS(PAIR(1, 2), PAIR(3, 4), 1, BUILT_THREAD, 1, 0));
    put_record(records, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC,
               WORDS(PAIR(1, 3), 'n', 0, 2, 0));
    put_record(records, PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, WORDS(PAIR(1, 3), 3, 0));

    g_autoptr(Outcome) outcome =
        read_built((struct built_file){.attrs = &attr, .records = records});
    assert_clean(outcome, "1 other\n2 name n\n3 other\n");

    for (size_t i = 0; i < 3; i++)
        assert_true(EVENT_AT(outcome, i).pid == 1 && EVENT_AT(outcome, i).tid == 3);
    assert_int_equal(EVENT_AT(outcome, 0).fork.parent_pid, 2);
    assert_int_equal(EVENT_AT(outcome, 0).fork.parent_tid, 4);
    assert_true(EVENT_AT(outcome, 1).name.is_exec);
    assert_true(EVENT_AT(outcome, 2).context_switch.is_out);
    assert_false(EVENT_AT(outcome, 2).context_switch.is_preempted);
}

static void pipe_mode_is_described_at_open_and_payloads_are_skipped(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr(0);
    g_autoptr(GByteArray) records = g_byte_array_new();
    put_record(records, RECORD_TRACING_DATA, 0, WORDS(8));
    g_byte_array_append(records, (const uint8_t *)"tracing", 8);
    put_record(records, RECORD_EVENT_UPDATE, 0, WORDS(EVENT_UPDATE_NAME, BUILT_FIRST_ID, 'x'));
    put_record(records, 999, 0, WORDS(1, 2, 3));

    const size_t payload_size = 3 << 20;
    g_autofree uint8_t *payload = g_malloc0(payload_size);
    put_record(records, RECORD_AUXTRACE, 0, WORDS(payload_size, 0, 0, 0, 0));
    g_byte_array_append(records, payload, payload_size);
    put_sample(records, 1, 1);

    g_autoptr(Outcome) outcome =
        read_built((struct built_file){.attrs = &attr, .records = records, .is_pipe_mode = true});
    assert_clean(outcome, "1 sample 0 ip=1 period=1000\n");
    assert_string_equal(outcome->source_names->str, "x;");
}

static void limited_forms_say_what_they_lack(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = built_attr(0);
    attr.sample_type &= ~PERF_SAMPLE_TIME;
    attr.write_backward = 1;

    g_autoptr(GByteArray) records = g_byte_array_new();
    SAMPLE(records, 1, BUILT_THREAD);

    g_autoptr(Outcome) outcome =
        read_built((struct built_file){.attrs = &attr, .records = records});
    assert_string_equal(outcome->text->str, "0 sample 0 ip=1 period=1000\n");
    assert_contains(outcome->warnings, "has no timestamps");
    assert_contains(outcome->warnings, "--overwrite");
}

static void generic_names_go_both_ways(void **state G_GNUC_UNUSED)
{
    struct perf_event_attr attr = {0};

    assert_false(event_name_to_attr("no-such-event", &attr));
    assert_true(event_name_to_attr("cs", &attr));
    assert_int_equal(attr.type, PERF_TYPE_SOFTWARE);
    assert_int_equal(attr.config, PERF_COUNT_SW_CONTEXT_SWITCHES);

    g_autofree char *name = event_name_from_attr(&attr);
    assert_string_equal(name, "context-switches");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(corpus_gives_perfs_counts),
        cmocka_unit_test(every_sample_field_is_read_or_skipped),
        cmocka_unit_test(state_of_a_32_bit_process_is_left_out),
        cmocka_unit_test(mappings_that_perf_gave_up_on_are_said),
        cmocka_unit_test(chains_split_at_markers_and_share_one_limit),
        cmocka_unit_test(ids_choose_among_attrs_of_any_size),
        cmocka_unit_test(group_reads_give_each_counters_growth),
        cmocka_unit_test(deferred_chains_join_their_samples_in_time_order),
        cmocka_unit_test(each_loss_counts_once),
        cmocka_unit_test(mappings_get_build_ids_from_the_record_or_the_table),
        cmocka_unit_test(thread_records_name_their_threads),
        cmocka_unit_test(pipe_mode_is_described_at_open_and_payloads_are_skipped),
        cmocka_unit_test(limited_forms_say_what_they_lack),
        cmocka_unit_test(generic_names_go_both_ways),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
