#include "cmd/command.h"

#include "base/terminal.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#define WIDTH_WITHOUT_TERMINAL 180
#define ALIKE_WARNINGS_SHOWN 3
#define MESSAGE_PREFIX "perf-js: "
#define AGENT_NAME "libperfjs.so"

void say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    write_wrapped(stderr, strlen(MESSAGE_PREFIX), MESSAGE_PREFIX "%s", message);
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

void end_on_closed_pipe(void)
{
    sigset_t signals;

    (void)signal(SIGPIPE, SIG_DFL);

    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

size_t output_width(FILE *stream)
{
    size_t width = terminal_width(stream);

    return width == UNLIMITED_WIDTH ? WIDTH_WITHOUT_TERMINAL : width;
}

char *agent_library_path(GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);

    if (!program)
        return NULL;

    g_autofree char *folder = g_path_get_dirname(program);

    /* Beside the command in a build or an npm package, and in ../lib once installed. */
    static const char *const places[] = {AGENT_NAME, "../lib/" AGENT_NAME};

    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_canonicalize_filename(places[i], folder);

        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }

    fail(error, AGENT_NAME " is missing from %s and from ../lib: build or install perf-js again",
         folder);
    return NULL;
}
