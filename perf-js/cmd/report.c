#include "cmd/command.h"
#include "cmd/destination.h"
#include "cmd/input.h"
#include "code/log_search.h"
#include "output/log_text.h"

#include <stdlib.h>

struct report_options {
    struct input_options input;
    char *format;
    char *output;
    int top;
    gboolean native;
    gboolean tree;
    gboolean omits_source;
};

static const struct command_help help = {
    .summary = "Shows which JavaScript took the time, in which tier and at which bytecode.",
    .examples = "Examples:\n"
                "  perf-js report\n"
                "  perf-js report -o report.html\n"
                "  perf-js report -o app.cpuprofile\n"
                "  perf-js report -i night.data --time +10,+20 --format json\n",
};

/* After a run with the agent alone there are no samples, but its log has something to tell. */
static int report_newest_log(const char *jit_dir)
{
    g_autofree char *folder = jit_dir ? g_strdup(jit_dir) : agent_log_folder();
    g_autofree char *path = newest_log_path(folder);
    g_autofree char *agent = agent_library_path(NULL);
    g_autofree char *quoted = g_shell_quote(agent ? agent : "libperfjs.so");
    g_autofree char *command = g_strdup_printf(
        "perf record -g --user-callchains --user-regs=r9,r12 -- env LD_PRELOAD=%s node app.js",
        quoted);

    if (!path) {
        say("there is no " DEFAULT_RECORDING " here and no log in %s. Name a recording with -i, or "
            "make one: perf-js record -- node app.js",
            folder);
        return EXIT_FAILURE;
    }

    g_autoptr(GError) error = NULL;
    struct warnings *warnings = warnings_new();
    struct log_summary summary;
    bool is_read = log_summary_read(path, &summary, warnings, &error);

    say_warnings(warnings);
    warnings_free(warnings);
    if (!is_read)
        return report_failure(error);

    write_log_text(path, &summary, output_width(stdout), stdout);
    printf("\nThere is no " DEFAULT_RECORDING " here, so there are no samples. To add them:\n"
           "  perf-js record -- node app.js\nor, with perf:\n  %s\n",
           command);
    return EXIT_SUCCESS;
}

static bool check_usage(const struct report_options *options, const struct format *format,
                        char **argv, GError **error)
{
    if (options->tree && format->write != write_text)
        return fail(error, "--tree goes with the text format");
    return check_no_arguments(argv, error) && check_top(options->top, error);
}

static bool has_source(const struct profile *profile)
{
    for (guint i = 0; i < profile->functions->len; i++) {
        if (profile_function(profile, i)->source.size)
            return true;
    }
    return false;
}

static int run(const struct report_options *options, char **argv)
{
    g_autoptr(GError) error = NULL;
    const struct format *format = format_choose(options->format, options->output, &error);
    struct load_options load;

    if (!format || !check_usage(options, format, argv, &error) ||
        !input_options_check(&options->input, &load, &error) ||
        !check_output_spares_input(options->output, load.path, &error))
        return report_usage_error("report", error);

    if (!options->input.path && !options->output && format->write == write_text &&
        !g_file_test(load.path, G_FILE_TEST_EXISTS))
        return report_newest_log(load.jit_dir);

    load.wants_details = format->shows_source;

    struct profile *profile = profile_load(&load, &error);
    if (!profile)
        return report_failure(error);

    struct output_options output = {
        .top = (size_t)options->top,
        .native = options->native,
        .tree = options->tree,
        .omits_source = options->omits_source,
    };
    bool is_written = write_profile_to(options->output, format, profile, output, &error);

    say_warnings(profile->warnings);
    if (is_written && format->shows_source && !options->omits_source && has_source(profile))
        say("the page holds source code of the sampled functions; --no-source leaves it out");

    return is_written ? EXIT_SUCCESS : report_failure(error);
}

int report_command(int argc, char **argv)
{
    struct report_options options = {.top = DEFAULT_TOP};
    const GOptionEntry entries[] = {
        INPUT_OPTION_ENTRIES(options.input),
        {"format", 0, 0, G_OPTION_ARG_STRING, &options.format,
         "text (default), json, html, cpuprofile, pprof, callgrind or folded", "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
         "Write to PATH, whose extension can choose the format", "PATH"},
        {"top", 0, 0, G_OPTION_ARG_INT, &options.top,
         "Show N rows in each table (default: " G_STRINGIFY(DEFAULT_TOP) ")", "N"},
        {"tree", 0, 0, G_OPTION_ARG_NONE, &options.tree,
         "Show each thread's call tree in the text report", NULL},
        {"native", 0, 0, G_OPTION_ARG_NONE, &options.native,
         "Keep native frames in a tree, .cpuprofile, pprof or callgrind file", NULL},
        {"no-source", 0, 0, G_OPTION_ARG_NONE, &options.omits_source,
         "Leave source code out of an HTML page", NULL},
        {0},
    };
    g_autoptr(GError) error = NULL;
    int status = parse_options(&help, entries, &argc, &argv, &error)
                     ? run(&options, argv)
                     : report_usage_error("report", error);

    input_options_clear(&options.input);
    g_free(options.format);
    g_free(options.output);
    return status;
}
