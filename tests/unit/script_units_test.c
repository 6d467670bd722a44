/* A script's units become the UTF-8 that GLib makes of them, wherever the rare ones fall. */
#include "sources/script_units.h"

#include <setjmp.h>

#include <cmocka.h>

#define SCRIPTS 300
#define LONGEST 2000
#define RARE_ONE_IN 400

static GString *random_text(GRand *random, gunichar highest)
{
    static const gunichar rare[] = {0x80, 0xe9, 0xff, 0x100, 0x2028, 0x1f600};
    GString *text = g_string_new(NULL);

    for (gint32 left = g_rand_int_range(random, 0, LONGEST); left > 0; left--) {
        gunichar point = rare[g_rand_int_range(random, 0, G_N_ELEMENTS(rare))];
        bool is_rare = point <= highest && !g_rand_int_range(random, 0, RARE_ONE_IN);

        g_string_append_unichar(text, is_rare ? point : (gunichar)g_rand_int_range(random, 1, 128));
    }
    return text;
}

static void check_encoding(const char *encoding, size_t unit_size, gunichar highest)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);

    for (int i = 0; i < SCRIPTS; i++) {
        g_autoptr(GString) text = random_text(random, highest);
        gsize size = 0;
        g_autofree char *units = g_convert(text->str, -1, encoding, "UTF-8", NULL, &size, NULL);
        g_autoptr(GBytes) expected = g_bytes_new(text->str, text->len);
        g_autoptr(GBytes) encoded =
            script_units_encode((struct script_source){units, size / unit_size, unit_size});

        assert_true(g_bytes_equal(encoded, expected));
    }
}

static void latin1_becomes_utf8(void **state G_GNUC_UNUSED)
{
    check_encoding("ISO-8859-1", sizeof(uint8_t), UINT8_MAX);
}

static void utf16_becomes_utf8(void **state G_GNUC_UNUSED)
{
    check_encoding("UTF-16LE", sizeof(uint16_t), UINT32_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(latin1_becomes_utf8),
        cmocka_unit_test(utf16_becomes_utf8),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
