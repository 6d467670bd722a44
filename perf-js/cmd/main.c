#include "base/huge_pages.h"
#include "base/spelling.h"
#include "base/terminal.h"
#include "cmd/command.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#define SUMMARY_COLUMN 12

static int help_command(int argc, char **argv);

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"record", record_command, "Profile a command or a running process"},
    {"report", report_command, "Show which JavaScript took the time, by tier and bytecode"},
    {"annotate", annotate_command, "Show one function's source and bytecode with their samples"},
    {"diff", diff_command, "Compare two recordings"},
    {"script", script_command, "Print each sample with its frames"},
    {"help", help_command, "Show a command's options, with examples"},
};

static void write_usage(FILE *out)
{
    fputs("Usage: perf-js COMMAND [OPTION...]\n\nA JavaScript profiler for Linux.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        write_wrapped(out, SUMMARY_COLUMN, "  %-*s%s", SUMMARY_COLUMN - 2, commands[i].name,
                      commands[i].summary);

    fputs("\nOptions:\n"
          "  -h, --help  Show this help\n"
          "  --version   Show the version\n"
          "\nExamples:\n"
          "  perf-js record -- node app.js\n"
          "  perf-js report\n"
          "  perf-js help report\n",
          out);
}

/* Says so if there is none. */
static const struct command *find_command(const char *name)
{
    const char *names[G_N_ELEMENTS(commands) + 2] = {"--version"};

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(name, commands[i].name))
            return &commands[i];
        names[i + 1] = commands[i].name;
    }

    const char *closest = spelling_closest(name, names);
    const char *kind = *name == '-' ? "option" : "command";

    if (closest)
        say("there is no %s '%s'; did you mean %s? (see perf-js --help)", kind, name, closest);
    else
        say("there is no %s '%s' (see perf-js --help)", kind, name);
    return NULL;
}

static bool asks_for_help(const char *word)
{
    return g_str_equal(word, "help") || g_str_equal(word, "--help") || g_str_equal(word, "-h");
}

static int help_command(int argc, char **argv)
{
    if (argc < 2 || asks_for_help(argv[1])) {
        write_usage(stdout);
        return finish_standard_output();
    }

    const struct command *command = find_command(argv[1]);

    return command ? command->run(2, (char *[]){argv[1], "--help", NULL}) : EXIT_USAGE;
}

int main(int argc, char **argv)
{
    /* GLib's messages follow the character set. Numbers must not follow the locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    huge_pages_for_heap();

    if (argc < 2) {
        write_usage(stderr);
        return EXIT_USAGE;
    }

    /* The program that is recorded must inherit the signals as they were. */
    if (!g_str_equal(argv[1], "record"))
        end_on_closed_pipe();

    if (g_str_equal(argv[1], "--version")) {
        puts("perf-js " PERFJS_VERSION);
        return finish_standard_output();
    }

    const struct command *command = find_command(asks_for_help(argv[1]) ? "help" : argv[1]);

    return command ? command->run(argc - 1, argv + 1) : EXIT_USAGE;
}
