#include "output/diff.h"
#include "cmd/command.h"
#include "cmd/input.h"

#include <stdlib.h>

struct diff_options {
    struct input_options input;
    char *format;
    int top;
};

static const struct command_help help = {
    .arguments = "BEFORE AFTER",
    .summary = "Compares two recordings of the same work, by function and tier, and marks the\n"
               "changes that exceed noise. Options apply to both.",
    .examples = "Examples:\n"
                "  perf-js diff before.data after.data\n"
                "  perf-js diff --time +5, --format json before.data after.data\n",
    .mixes_options = true,
};

static bool check_usage(const struct diff_options *options, int argc, char **argv, GError **error)
{
    if (argc != 1 + SIDE_COUNT)
        return fail(error, "name two recordings: BEFORE and AFTER");
    if (strcmp(argv[1], "-") == 0 && strcmp(argv[2], "-") == 0)
        return fail(error, "only one recording can come from standard input");
    return check_text_or_json(options->format, error) && check_top(options->top, error);
}

static int compare(struct profile *const *profiles, const char *const *paths,
                   const struct diff_options *options)
{
    g_autoptr(GError) error = NULL;
    struct comparison *comparison = comparison_new(profiles[BEFORE], profiles[AFTER], &error);
    struct output_options output = {.top = (size_t)options->top, .width = output_width(stdout)};

    if (!comparison)
        return report_failure(error);

    if (g_strcmp0(options->format, "json") == 0)
        write_diff_json(comparison, paths, stdout);
    else
        write_diff_text(comparison, paths, &output, stdout);

    comparison_free(comparison);
    return finish_standard_output();
}

static int run(const struct diff_options *options, int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    const char *const *paths = (const char *const *)argv + 1;
    struct profile *profiles[SIDE_COUNT] = {0};
    struct load_options load;

    if (!check_usage(options, argc, argv, &error) ||
        !input_options_check(&options->input, &load, &error))
        return report_usage_error("diff", error);

    for (enum side side = 0; side < SIDE_COUNT && !error; side++) {
        load.path = paths[side];
        profiles[side] = profile_load(&load, &error);
        if (profiles[side])
            say_warnings(profiles[side]->warnings);
    }

    return profiles[AFTER] ? compare(profiles, paths, options) : report_failure(error);
}

int diff_command(int argc, char **argv)
{
    struct diff_options options = {.top = DEFAULT_TOP};
    const GOptionEntry entries[] = {
        INPUT_OPTION_ENTRIES(options.input),
        {"format", 0, 0, G_OPTION_ARG_STRING, &options.format, "text (default) or json", "FORMAT"},
        {"top", 0, 0, G_OPTION_ARG_INT, &options.top,
         "Show N functions, and all marked ones (default: " G_STRINGIFY(DEFAULT_TOP) ")", "N"},
        {0},
    };
    g_autoptr(GError) error = NULL;

    /* The first is -i, which has no use here. */
    int status = parse_options(&help, entries + 1, &argc, &argv, &error)
                     ? run(&options, argc, argv)
                     : report_usage_error("diff", error);

    input_options_clear(&options.input);
    g_free(options.format);
    return status;
}
