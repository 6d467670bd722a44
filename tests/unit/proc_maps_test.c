/* Lines of /proc/PID/maps, whole and cut. */
#include "record/proc.h"

#include <setjmp.h>

#include <cmocka.h>

#define UP_TO_OFFSET "00400000-00452000 r-xp "
#define LINE UP_TO_OFFSET "00001000 08:02 173521      /usr/bin/a b\n"

static void a_line_gives_its_fields(void **state G_GNUC_UNUSED)
{
    char line[] = LINE;
    struct mapping_event mapping;

    assert_true(proc_parse_mapping(line, &mapping));
    assert_int_equal(mapping.start, 0x400000);
    assert_int_equal(mapping.size, 0x52000);
    assert_int_equal(mapping.file_offset, 0x1000);
    assert_int_equal(mapping.inode, 173521);
    assert_true(mapping.executable);
    assert_string_equal(mapping.path, "/usr/bin/a b");
}

static void a_line_without_an_offset_is_refused(void **state G_GNUC_UNUSED)
{
    for (size_t size = 0; size < strlen(UP_TO_OFFSET); size++) {
        g_autofree char *line = g_strndup(LINE, size);
        struct mapping_event mapping;

        assert_int_equal(proc_parse_mapping(line, &mapping), false);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_gives_its_fields),
        cmocka_unit_test(a_line_without_an_offset_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
