/* From an offset in each tier's code to a bytecode and a line, through V8's tables. */
#include "base/text.h"
#include "engines/v8/locate.h"

#include <setjmp.h>

#include <cmocka.h>

#define BYTES(array) ((struct bytes){(const uint8_t *)(array), sizeof(array)})
#define NOT_INLINED (-1)
#define CODE_SIZE 400

enum opcode {
    WIDE,
    EXTRA_WIDE,
    LDAR,
    MOD,
    ADD,
    JUMP_LOOP,
    RETURN
};

static const uint8_t sizes[3][7] = {
    {1, 1, 2, 2, 2, 2, 1}, {1, 1, 3, 3, 3, 3, 1}, {1, 1, 5, 5, 5, 5, 1}};
static const uint32_t line_ends[] = {99, 199, 299, 399, 499};

static const uint8_t instructions[] = {
    LDAR,   0,                /* 0, on line 1 */
    MOD,    0,                /* 2, on line 2: the loop starts here */
    WIDE,   ADD,       0,  0, /* 4, on line 3 */
    MOD,    0,                /* 8 */
    LDAR,   0,                /* 10 */
    WIDE,   JUMP_LOOP, 11, 0, /* 12, on line 4 */
    RETURN,                   /* 16, on line 5 */
};

struct entry {
    int32_t code_offset;
    int32_t script_offset;
    int32_t inlining_id;
};

struct fixture {
    struct runtime runtime;
    struct script script;
    struct code bytecode;
    struct code code;
    GByteArray *tables[2];
    GArray *locations;
};

static uint64_t pack(int32_t script_offset, int32_t inlining_id)
{
    return (uint64_t)(script_offset + 1) << 1 | (uint64_t)(inlining_id + 1) << 31;
}

static void append_number(GByteArray *table, uint64_t value)
{
    do {
        uint8_t byte = (value & 0x7f) | (value > 0x7f ? 0x80 : 0);

        g_byte_array_append(table, &byte, 1);
        value >>= 7;
    } while (value);
}

/* Every other entry has its flags set, which must make no difference. */
static struct bytes encode(GByteArray *table, const struct entry *entries, size_t count,
                           int flag_bits)
{
    struct entry last = {-1, -1, NOT_INLINED};

    for (size_t i = 0; i < count; last = entries[i++]) {
        int64_t delta = (int64_t)(pack(entries[i].script_offset, entries[i].inlining_id) -
                                  pack(last.script_offset, last.inlining_id));
        uint64_t flags = i % 2 ? (1U << flag_bits) - 1 : 0;

        append_number(table,
                      (uint64_t)(entries[i].code_offset - last.code_offset) << flag_bits | flags);
        append_number(table, delta < 0 ? -2 * delta - 1 : 2 * delta);
    }
    return (struct bytes){table->data, table->len};
}

static void set_up(struct fixture *fixture, enum side_code_kind kind, const char *version,
                   int flag_bits)
{
    static const struct entry in_bytecode[] = {
        {-1, 5, NOT_INLINED},  {0, 20, NOT_INLINED},   {2, 110, NOT_INLINED},
        {4, 210, NOT_INLINED}, {12, 310, NOT_INLINED}, {16, 410, NOT_INLINED},
    };
    static const struct entry in_code[] = {
        {10, 210, NOT_INLINED}, {150, 110, 0},           {200, 310, NOT_INLINED},
        {250, 110, 1},          {300, 410, NOT_INLINED},
    };

    *fixture = (struct fixture){
        .runtime = {.version = version,
                    .opcode_names = "Wide\nExtraWide\nLdar\nMod\nAdd\nJumpLoop\nReturn\n",
                    .opcode_sizes = BYTES(sizes)},
        .script = {.name = "/a.js", .line_ends = BYTES(line_ends)},
        .tables = {g_byte_array_new(), g_byte_array_new()},
        .locations = g_array_new(FALSE, FALSE, sizeof(struct js_location)),
    };
    fixture->bytecode = (struct code){
        .origin = CODE_BYTECODE,
        .name = bytes_of_string("JS:~f /a.js:1:6"),
        .instructions = BYTES(instructions),
        .size = sizeof instructions,
        .runtime = &fixture->runtime,
        .script = &fixture->script,
        .positions = encode(fixture->tables[0], in_bytecode, G_N_ELEMENTS(in_bytecode), flag_bits),
    };
    fixture->code = (struct code){
        .origin = CODE_GENERATED,
        .kind = kind,
        .name = fixture->bytecode.name,
        .size = CODE_SIZE,
        .runtime = &fixture->runtime,
        .bytecode = &fixture->bytecode,
        .positions = encode(fixture->tables[1], in_code, G_N_ELEMENTS(in_code), flag_bits),
        .inlinings = g_new(struct inlining, 1),
        .inlining_count = 1,
    };
    fixture->code.inlinings[0] = (struct inlining){pack(410, NOT_INLINED), &fixture->bytecode};
}

static void tear_down(struct fixture *fixture)
{
    code_clear(&fixture->code);
    code_clear(&fixture->bytecode);
    g_byte_array_unref(fixture->tables[0]);
    g_byte_array_unref(fixture->tables[1]);
    g_array_unref(fixture->locations);
}

/* The frames, innermost first, each as "LINE FIRST..LAST OPCODES". */
static const char *locate(struct fixture *fixture, struct code *code, int64_t offset)
{
    g_autoptr(GString) text = g_string_new(NULL);

    v8_locate(code, offset, g_array_set_size(fixture->locations, 0));
    for (guint i = 0; i < fixture->locations->len; i++) {
        const struct js_location *location =
            &g_array_index(fixture->locations, struct js_location, i);

        g_string_append_printf(text, "%s%d ", i ? " in " : "", location->position.line);
        if (location->offset != NO_BYTECODE)
            g_string_append_printf(text, "%d..%d ", location->offset, location->end_offset);
        g_string_append(text, location->opcode);
    }
    return string_intern(text->str);
}

static void check_encoding(const char *version, int flag_bits)
{
    struct fixture f;

    set_up(&f, SIDE_CODE_OPTIMIZED, version, flag_bits);
    assert_string_equal(locate(&f, &f.bytecode, BYTECODE_OFFSET_ENTRY), "1 (entry)");
    assert_string_equal(locate(&f, &f.bytecode, 4), "3 4..4 Add");
    assert_string_equal(locate(&f, &f.bytecode, 8), "3 8..8 Mod");

    assert_string_equal(locate(&f, &f.code, 9), "1 (entry)");
    assert_string_equal(locate(&f, &f.code, 149), "3 4..8 Add Mod");
    assert_string_equal(locate(&f, &f.code, 150), "2 2..2 Mod in 5 16..16 Return");
    assert_string_equal(locate(&f, &f.code, 200), "4 12..12 JumpLoop");
    assert_string_equal(locate(&f, &f.code, 250), "0 (position unknown)");
    tear_down(&f);
}

static void position_tables_are_read_in_both_encodings(void **state G_GNUC_UNUSED)
{
    check_encoding("13.6.233", 1);
    check_encoding("14.6.202", 2);
}

static void maglev_gives_a_peeled_loop_as_its_range_and_no_slow_path(void **state G_GNUC_UNUSED)
{
    struct fixture f;

    set_up(&f, SIDE_CODE_MID_TIER, "13.6", 1);
    assert_string_equal(locate(&f, &f.code, 200), "4 2..12 Mod Add Mod JumpLoop");
    assert_string_equal(locate(&f, &f.code, 10), "3 4..8 Add Mod");
    assert_string_equal(locate(&f, &f.code, CODE_SIZE - 1), "0 (position unknown)");
    tear_down(&f);
}

static void cut_position_table_is_not_used(void **state G_GNUC_UNUSED)
{
    struct fixture f;

    set_up(&f, SIDE_CODE_OPTIMIZED, "13.6", 1);
    f.code.positions.size--;
    assert_string_equal(locate(&f, &f.code, 10), "0 (no position table)");
    tear_down(&f);
}

static void sparkplug_is_exact_if_its_table_fits_the_bytecode(void **state G_GNUC_UNUSED)
{
    /* The prologue, then 7 bytecodes: the first has no code, and the second has 130 bytes. */
    static const uint8_t lengths[] = {10, 0, 0x82, 1, 5, 5, 5, 5, 5, /* one too many: */ 5};
    struct fixture f;

    set_up(&f, SIDE_CODE_BASELINE, "13.6", 1);
    f.code.positions = (struct bytes){lengths, sizeof lengths - 1};
    assert_string_equal(locate(&f, &f.code, 9), "1 (entry)");
    assert_string_equal(locate(&f, &f.code, 10), "2 2..2 Mod");
    assert_string_equal(locate(&f, &f.code, 139), "2 2..2 Mod");
    assert_string_equal(locate(&f, &f.code, 140), "3 4..4 Add");
    assert_string_equal(locate(&f, &f.code, 164), "5 16..16 Return");
    assert_string_equal(locate(&f, &f.code, 165), "0 (position unknown)");
    tear_down(&f);

    for (size_t size = sizeof lengths - 2; size <= sizeof lengths; size += 2) {
        set_up(&f, SIDE_CODE_BASELINE, "13.6", 1);
        f.code.positions = (struct bytes){lengths, size};
        assert_string_equal(locate(&f, &f.code, 10), "0 (position unknown)");
        tear_down(&f);
    }
}

static void script_offsets_become_lines_and_columns(void **state G_GNUC_UNUSED)
{
    struct script script = {.line_offset = 10, .column_offset = 20, .line_ends = BYTES(line_ends)};
    static const int32_t cases[][3] = {{0, 11, 21},    {99, 11, 120}, {100, 12, 1},
                                       {499, 15, 100}, {500, 0, 0},   {-1, 0, 0}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(script_position(&script, cases[i][0]).line, cases[i][1]);
        assert_int_equal(script_position(&script, cases[i][0]).column, cases[i][2]);
    }
}

static void another_engines_bytecode_is_not_used(void **state G_GNUC_UNUSED)
{
    struct fixture fixture;

    set_up(&fixture, SIDE_CODE_OPTIMIZED, "11.3", 1);
    fixture.bytecode.name = bytes_of_string("JSC-damaged");

    assert_string_equal(locate(&fixture, &fixture.code, 160),
                        "0 (position unknown) in 5 (position unknown)");
    assert_string_equal(code_info(&fixture.code)->function.name, "f");
    tear_down(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(position_tables_are_read_in_both_encodings),
        cmocka_unit_test(maglev_gives_a_peeled_loop_as_its_range_and_no_slow_path),
        cmocka_unit_test(another_engines_bytecode_is_not_used),
        cmocka_unit_test(cut_position_table_is_not_used),
        cmocka_unit_test(sparkplug_is_exact_if_its_table_fits_the_bytecode),
        cmocka_unit_test(script_offsets_become_lines_and_columns),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
