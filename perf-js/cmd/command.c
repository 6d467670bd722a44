#include "cmd/command.h"

#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#define WIDTH_WITHOUT_TERMINAL 180
#define ALIKE_WARNINGS_SHOWN 3
#define AGENT_NAME "libperfjs.so"

void say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *printable = text_printable(message);
    fprintf(stderr, "perf-js: %s\n", printable);
}

static void say_warnings_of_kind(const struct warnings *warnings, gconstpointer kind)
{
    guint count = 0;

    for (guint i = 0; i < warnings->messages->len; i++) {
        if (g_ptr_array_index(warnings->kinds, i) == kind && count++ < ALIKE_WARNINGS_SHOWN)
            say("%s", (const char *)g_ptr_array_index(warnings->messages, i));
    }

    if (count > ALIKE_WARNINGS_SHOWN)
        say("and %u more like that; perf-js report --format json lists all warnings",
            count - ALIKE_WARNINGS_SHOWN);
}

void say_warnings(const struct warnings *warnings)
{
    g_autoptr(GHashTable) said = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < warnings->kinds->len; i++) {
        gpointer kind = g_ptr_array_index(warnings->kinds, i);

        if (g_hash_table_add(said, kind))
            say_warnings_of_kind(warnings, kind);
    }
}

int report_failure(const GError *error)
{
    say("%s", error->message);
    return EXIT_FAILURE;
}

int report_usage_error(const char *command, const GError *error)
{
    say("%s (see perf-js %s --help)", error->message, command);
    return EXIT_USAGE;
}

int finish_standard_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_SUCCESS;

    say("cannot write to standard output: %s", g_strerror(errno));
    return EXIT_FAILURE;
}

bool parse_options(const struct command_help *help, const GOptionEntry *entries, int *argc,
                   char ***argv, GError **error)
{
    g_autofree char *name = g_strconcat("perf-js ", (*argv)[0], NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(help->arguments);

    g_set_prgname(name);
    g_option_context_set_summary(context, help->summary);
    g_option_context_set_description(context, help->examples);
    g_option_context_set_strict_posix(context, !help->mixes_options);
    g_option_context_add_main_entries(context, entries, NULL);
    return g_option_context_parse(context, argc, argv, error);
}

size_t output_width(FILE *stream)
{
    struct winsize size;

    if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col)
        return size.ws_col;
    return WIDTH_WITHOUT_TERMINAL;
}

char *agent_library_path(GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);

    if (!program)
        return NULL;

    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *path = g_build_filename(folder, AGENT_NAME, NULL);

    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&path);

    fail(error, AGENT_NAME " is missing from %s: build or install perf-js again", folder);
    return NULL;
}
