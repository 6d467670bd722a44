#include "cmd/options.h"

#include "base/spelling.h"
#include "base/terminal.h"
#include "cmd/command.h"

#include <stdlib.h>

#define DESCRIPTION_COLUMN 26

/* GLib names the option only in its message. */
#define UNKNOWN_OPTION "Unknown option "

static void write_options(const GOptionEntry *entries)
{
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        if (entry->flags & G_OPTION_FLAG_HIDDEN)
            continue;

        g_autoptr(GString) names = g_string_new("  ");

        if (entry->short_name)
            g_string_append_printf(names, "-%c, ", entry->short_name);
        g_string_append_printf(names, "--%s", entry->long_name);
        if (entry->arg_description)
            g_string_append_printf(names, "=%s", entry->arg_description);

        write_wrapped(stdout, DESCRIPTION_COLUMN, "%-*s  %s", DESCRIPTION_COLUMN - 2, names->str,
                      entry->description);
    }
}

/* GLib's own help does not wrap. */
static void write_help(const char *command, const struct command_help *help,
                       const GOptionEntry *entries, const GOptionEntry *common_entries)
{
    g_autofree char *summary = g_strdelimit(g_strdup(help->summary), "\n", ' ');

    printf("Usage: perf-js %s [OPTION...]%s%s\n\n", command, help->arguments ? " " : "",
           help->arguments ? help->arguments : "");
    write_wrapped(stdout, 0, "%s", summary);

    puts("\nOptions:");
    write_options(entries);
    write_options(common_entries);
    printf("\n%s", help->examples);
}

static void add_names(GPtrArray *names, const GOptionEntry *entries)
{
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        if (!(entry->flags & G_OPTION_FLAG_HIDDEN))
            g_ptr_array_add(names, (gpointer)entry->long_name);
    }
}

static bool fail_with_suggestion(const char *word, const GOptionEntry *entries,
                                 const GOptionEntry *common_entries, GError **error)
{
    g_autofree char *option = g_strndup(word, strcspn(word, "="));
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    add_names(names, entries);
    add_names(names, common_entries);
    g_ptr_array_add(names, NULL);

    const char *closest =
        spelling_closest(option + strspn(option, "-"), (const char *const *)names->pdata);

    if (!closest)
        return fail(error, "there is no option %s", option);
    return fail(error, "there is no option %s; did you mean --%s?", option, closest);
}

bool parse_options(const struct command_help *help, const GOptionEntry *entries, int *argc,
                   char ***argv, GError **error)
{
    const char *command = (*argv)[0];
    gboolean wants_help = FALSE;
    const GOptionEntry common_entries[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Show this help", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) problem = NULL;

    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_strict_posix(context, !help->mixes_options);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, common_entries, NULL);

    if (!g_option_context_parse(context, argc, argv, &problem)) {
        if (!g_str_has_prefix(problem->message, UNKNOWN_OPTION))
            return fail(error, "%s", problem->message);
        return fail_with_suggestion(problem->message + strlen(UNKNOWN_OPTION), entries,
                                    common_entries, error);
    }

    if (wants_help) {
        end_on_closed_pipe();
        write_help(command, help, entries, common_entries);
        exit(finish_standard_output());
    }
    return true;
}
