/* The options that the subcommands which read a recording share. */
#pragma once

#include "profile/load.h"

#define DEFAULT_TOP 15

struct input_options {
    char *path;
    char *jit_dir;
    char *event;
    char *times;
    int pid;
    int tid;
    gboolean ignores_source_maps;
};

/* Initialisers for an array of GOptionEntry. */
/* clang-format off */
#define INPUT_OPTION_ENTRIES(input)                                                                \
    {"input", 'i', 0, G_OPTION_ARG_FILENAME, &(input).path,                                        \
     "Read a recording or .cpuprofile (default: perf.data; - is standard input)", "FILE"},         \
    {"jit-dir", 0, 0, G_OPTION_ARG_FILENAME, &(input).jit_dir,                                     \
     "Look for the agent's logs in DIR first", "DIR"},                                             \
    {"pid", 0, 0, G_OPTION_ARG_INT, &(input).pid, "Keep only this process", "PID"},                \
    {"tid", 0, 0, G_OPTION_ARG_INT, &(input).tid, "Keep only this thread", "TID"},                 \
    {"event", 0, 0, G_OPTION_ARG_STRING, &(input).event, "Choose one of several events", "NAME"},  \
    {"time", 0, 0, G_OPTION_ARG_STRING, &(input).times,                                            \
     "Keep only these seconds; +N counts from the first sample", "START,END"},                     \
    {"no-source-maps", 0, 0, G_OPTION_ARG_NONE, &(input).ignores_source_maps,                      \
     "Show names and positions as they are in the code that ran", NULL}
/* clang-format on */

/* Fails on wrong usage. The result points into `input`. */
bool input_options_check(const struct input_options *input, struct load_options *load,
                         GError **error);

void input_options_clear(struct input_options *input);

/* These fail on wrong usage too. `format` may be NULL. */
bool check_no_arguments(char **argv, GError **error);
bool check_text_or_json(const char *format, GError **error);
bool check_top(int top, GError **error);
