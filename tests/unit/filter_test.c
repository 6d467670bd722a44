/* The --time option. */
#include "profile/filter.h"

#include <setjmp.h>

#include <cmocka.h>

#define SECOND UINT64_C(1000000000)
#define FIRST_SAMPLE (100 * SECOND)

static void bounds_are_inclusive_and_exact_to_the_nanosecond(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *text;
        uint64_t first;
        uint64_t last;
    } cases[] = {
        {"1800000000.000000001,1800000000.5", 1800000000 * SECOND + 1,
         1800000000 * SECOND + SECOND / 2},
        {"+1,+2.25", 101 * SECOND, 102 * SECOND + SECOND / 4},
        {"100.5,+1", 100 * SECOND + SECOND / 2, 101 * SECOND},
        {"+.5,", 100 * SECOND + SECOND / 2, UINT64_MAX},
        {",7", 0, 7 * SECOND},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct filter filter = {0};
        uint64_t first = cases[i].first;
        uint64_t last = cases[i].last;

        assert_true(filter_parse_times(&filter, cases[i].text, NULL));
        assert_int_equal(filter_window(&filter, FIRST_SAMPLE).start, first);
        assert_int_equal(filter_window(&filter, FIRST_SAMPLE).end, last);
    }
}

static void bad_times_are_refused_and_quoted(void **state G_GNUC_UNUSED)
{
    static const char *const texts[] = {
        "",     "5",       "1,2,3", "-1,2",  "1s,2s",
        "1e3,", "10%,20%", "2,1",   "+2,+1", "99999999999999999999,"};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        struct filter filter = {0};

        assert_false(filter_parse_times(&filter, texts[i], &error));
        assert_non_null(strstr(error->message, texts[i]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_are_inclusive_and_exact_to_the_nanosecond),
        cmocka_unit_test(bad_times_are_refused_and_quoted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
