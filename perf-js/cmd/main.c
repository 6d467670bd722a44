#include "cmd/command.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"record", record_command, "Profile a command or a running process"},
    {"report", report_command, "Show which JavaScript took the time, by tier and bytecode"},
    {"annotate", annotate_command, "Show one function's source and bytecode with their samples"},
    {"diff", diff_command, "Compare two recordings"},
    {"script", script_command, "Print each sample with its frames"},
};

static void write_usage(FILE *out)
{
    fputs("Usage: perf-js COMMAND [OPTION...]\n\nA JavaScript profiler for Linux.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-10s%s\n", commands[i].name, commands[i].summary);
    fputs("\nperf-js COMMAND --help lists a command's options, with examples.\n", out);
}

int main(int argc, char **argv)
{
    /* GLib's help and messages follow the character set. Numbers must not follow the locale. */
    setlocale(LC_CTYPE, "C.UTF-8");

    if (argc < 2) {
        write_usage(stderr);
        return EXIT_USAGE;
    }

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    }

    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        write_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("perf-js " PERFJS_VERSION);
        return EXIT_SUCCESS;
    }

    say("there is no command '%s' (see perf-js --help)", argv[1]);
    return EXIT_USAGE;
}
