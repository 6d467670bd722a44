#include "corpus.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

void corpus_check_rows(const char *name, void (*check)(const char *path, uint64_t count))
{
    const char *corpus = g_getenv("PERFJS_CORPUS");
    if (!corpus) {
        print_message("PERFJS_CORPUS is not set\n");
        skip();
    }

    g_autofree char *table_path = g_build_filename(corpus, name, NULL);
    g_autofree char *table = NULL;
    assert_true(g_file_get_contents(table_path, &table, NULL, NULL));

    g_auto(GStrv) fields = g_strsplit_set(g_strstrip(table), "\t\n", -1);
    assert_true(g_strv_length(fields) >= 2);

    for (char **row = fields; row[0] && row[1]; row += 2) {
        g_autofree char *path = g_build_filename(corpus, row[0], NULL);

        check(path, g_ascii_strtoull(row[1], NULL, 10));
    }
}
