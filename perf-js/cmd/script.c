#include "output/script.h"
#include "cmd/command.h"
#include "cmd/input.h"

static const struct command_help help = {
    .summary = "Prints each sample with its state and its frames, in time order.",
    .examples = "Examples:\n"
                "  perf-js script | less\n"
                "  perf-js script --tid 4243 --format json | jq -r .state\n",
};

static int run(const struct input_options *input, const char *format, char **argv)
{
    g_autoptr(GError) error = NULL;
    struct load_options load;

    if (!check_no_arguments(argv, &error) || !check_text_or_json(format, &error) ||
        !input_options_check(input, &load, &error))
        return report_usage_error("script", error);

    load.wants_registers = true;
    struct profile *profile = profile_load(&load, &error);
    if (!profile)
        return report_failure(error);

    if (g_strcmp0(format, "json") == 0)
        write_script_json(profile, stdout);
    else
        write_script_text(profile, stdout);

    int status = finish_standard_output();
    say_warnings(profile->warnings);
    return status;
}

int script_command(int argc, char **argv)
{
    struct input_options input = {0};
    g_autofree char *format = NULL;
    const GOptionEntry entries[] = {
        INPUT_OPTION_ENTRIES(input),
        {"format", 0, 0, G_OPTION_ARG_STRING, &format,
         "text (default), or json for one object a line", "FORMAT"},
        {0},
    };
    g_autoptr(GError) error = NULL;
    int status = parse_options(&help, entries, &argc, &argv, &error)
                     ? run(&input, format, argv)
                     : report_usage_error("script", error);

    input_options_clear(&input);
    return status;
}
