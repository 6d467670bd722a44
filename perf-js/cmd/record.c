#include "base/units.h"
#include "cmd/command.h"
#include "cmd/input.h"
#include "output/format.h"
#include "perfdata/event_names.h"
#include "profile/load.h"
#include "record/session.h"

#include <inttypes.h>
#include <stdlib.h>

#define DEFAULT_EVENT "cpu-clock"
#define DEFAULT_FREQUENCY 999
#define SUMMARY_ROWS 5
#define LONGEST_SECONDS 1e9
#define NOT_GIVEN INT_MIN

struct record_options {
    char *output;
    char *event;
    char *sampler;
    char *duration;
    int frequency;
    int delay_ms;
    int pid;
    int tid;
    int ready_fd;
    char *jit_dir;
    gboolean off_cpu;
    gboolean no_source;
    gboolean jit_bytecodes;
    gboolean quiet;
};

static const struct command_help help = {
    .arguments = "[--] COMMAND [ARGUMENT...]",
    .summary = "Runs a command, or attaches to a process, and records where its time goes.",
    .examples = "Examples:\n"
                "  perf-js record -- node app.js\n"
                "  perf-js record -D 2000 -o warm.data -- npm start\n"
                "  perf-js record --off-cpu -p 4242 -d 30\n",
};

static bool check_target(const struct record_options *options, char **command,
                         struct session_options *session, GError **error)
{
    bool attaches = options->pid != NOT_GIVEN;

    if (attaches == (*command != NULL))
        return fail(error, "give either a command, as in perf-js record -- node app.js, or -p PID");
    if (attaches && options->pid < 1)
        return fail(error, "-p takes a process id");
    if (attaches && options->jit_bytecodes)
        return fail(error, "--jit-bytecodes goes with a command; for -p, start the process with "
                           "PERFJS_JIT_BYTECODES=1");
    if (options->duration && !attaches)
        return fail(error, "-d goes with -p; a command is recorded until it ends");
    if ((options->tid || options->jit_dir || options->ready_fd >= 0) && !attaches)
        return fail(error, "-t, --jit-dir and --ready-fd go with -p");

    g_autofree char *task = g_strdup_printf("/proc/%d/task/%d", options->pid, options->tid);
    if (options->tid && !g_file_test(task, G_FILE_TEST_EXISTS))
        return fail(error, "process %d has no thread %d", options->pid, options->tid);

    session->tid = (uint32_t)options->tid;
    session->jit_dir = options->jit_dir;
    session->ready_fd = options->ready_fd;
    session->command = attaches ? NULL : command;
    session->pid = attaches ? (uint32_t)options->pid : 0;
    return true;
}

static bool check_times(const struct record_options *options, struct session_options *session,
                        GError **error)
{
    if (options->delay_ms < 0)
        return fail(error, "-D takes a number of milliseconds");
    session->delay = (uint64_t)options->delay_ms * NANOSECONDS_PER_MILLISECOND;

    if (!options->duration)
        return true;

    char *end = NULL;
    double seconds = g_ascii_strtod(options->duration, &end);
    if (*end || !(seconds > 0 && seconds < LONGEST_SECONDS))
        return fail(error, "-d takes a number of seconds above 0");

    session->duration = (uint64_t)(seconds * NANOSECONDS_PER_SECOND) + 1;
    return true;
}

static bool check_event(const struct record_options *options, struct perf_event_attr *attr,
                        GError **error)
{
    if (options->frequency < 1)
        return fail(error, "-F takes a number of samples a second, above 0");
    if (!event_name_to_attr(options->event ? options->event : DEFAULT_EVENT, attr))
        return fail(error,
                    "there is no event '%s'; -e takes perf's generic events, such as cpu-clock, "
                    "cycles, cache-misses or page-faults",
                    options->event);

    attr->freq = 1;
    attr->sample_freq = (uint64_t)options->frequency;
    return true;
}

static bool check_sampler(const char *name, struct session_options *session, GError **error)
{
    const char *need = session_need_for_perf_events(session);

    if (!name || g_str_equal(name, "auto"))
        session->sampler = SAMPLER_AUTO;
    else if (g_str_equal(name, "kernel"))
        session->sampler = SAMPLER_KERNEL;
    else if (g_str_equal(name, "timer"))
        session->sampler = SAMPLER_TIMER;
    else
        return fail(error, "there is no sampler '%s'; --sampler takes auto, kernel or timer", name);

    if (session->sampler == SAMPLER_TIMER && need)
        return fail(error, "%s, so it does not go with --sampler timer", need);
    return true;
}

static bool check_output(const char *path, GError **error)
{
    return (*path && !g_str_equal(path, "-")) ||
           fail(error, "-o takes the name of a file; a recording cannot go to standard output");
}

/* Loading is what finds the sampled scripts, so it is also what keeps them. */
static struct profile *load(const struct session_options *session, struct warnings *warnings)
{
    g_autoptr(GError) error = NULL;
    struct load_options options;
    struct profile *profile = NULL;

    if (input_options_check(&(struct input_options){.path = (char *)session->path}, &options,
                            &error)) {
        options.keeps_sources = session->keeps_sources;
        options.shows_progress = session->shows_progress;
        profile = profile_load(&options, &error);
    }

    if (!profile)
        warnings_add(warnings, "%s", error->message);
    return profile;
}

/* Its warnings join the recorder's, so that what both noticed is said once. */
static void summarise(const struct profile *profile, struct warnings *warnings)
{
    fputc('\n', stderr);
    write_brief_text(profile,
                     &(struct output_options){.top = SUMMARY_ROWS, .width = output_width(stderr)},
                     stderr);
    fputc('\n', stderr);

    warnings_add_all(warnings, profile->warnings);
}

static void say_next_step(const char *path)
{
    g_autofree char *quoted = g_shell_quote(path);
    bool is_plain = g_regex_match_simple("^[\\w./-]+$", path, G_REGEX_RAW, 0);

    if (g_str_equal(path, DEFAULT_RECORDING))
        say("wrote %s; for the full report, run: perf-js report", path);
    else
        say("wrote %s; for the full report, run: perf-js report -i %s", path,
            is_plain ? path : quoted);
}

static int record(const struct session_options *session, bool is_quiet)
{
    struct warnings *warnings = warnings_new();
    struct session_result result = session_run(session, warnings);
    bool needs_profile = result.is_complete && (session->keeps_sources || !is_quiet);
    struct profile *profile = needs_profile ? load(session, warnings) : NULL;

    g_clear_pointer(&result.spools, spools_free);
    if (profile && !is_quiet)
        summarise(profile, warnings);
    g_clear_pointer(&profile, profile_free);

    if (result.lost)
        warnings_add(warnings,
                     "%" PRIu64 " records were lost, because the recorder fell behind. A lower -F "
                     "or a higher ulimit -l helps",
                     result.lost);

    say_warnings(warnings);
    warnings_free(warnings);
    if (result.is_complete && !is_quiet)
        say_next_step(session->path);
    return result.status;
}

/* The options as they were given, then "--" and the command, which is what a report shows. */
static char **stored_command_line(char **given, char **command)
{
    GPtrArray *words = g_ptr_array_new();
    guint option_count = g_strv_length(given) - g_strv_length(command);

    g_ptr_array_add(words, "perf-js");
    for (guint i = 0; i < option_count; i++) {
        if (!g_str_equal(given[i], "--"))
            g_ptr_array_add(words, given[i]);
    }

    if (*command)
        g_ptr_array_add(words, "--");
    for (char **word = command; *word; word++)
        g_ptr_array_add(words, *word);

    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

static int run(const struct record_options *options, char **given, char **command)
{
    g_autoptr(GError) error = NULL;

    if (*command && g_str_equal(*command, "--"))
        command++;

    g_autofree char **command_line = stored_command_line(given, command);
    struct session_options session = {
        .path = options->output ? options->output : DEFAULT_RECORDING,
        .off_cpu = options->off_cpu,
        .keeps_sources = !options->no_source,
        .jit_bytecodes = options->jit_bytecodes,
        .command_line = command_line,
        .shows_progress = !options->quiet,
        .say = say,
    };

    if (!check_target(options, command, &session, &error) ||
        !check_times(options, &session, &error) || !check_event(options, &session.event, &error) ||
        !check_sampler(options->sampler, &session, &error) || !check_output(session.path, &error))
        return report_usage_error("record", error);

    g_autofree char *agent = session.command ? agent_library_path(&error) : NULL;
    if (error)
        return report_failure(error);

    session.agent = agent;
    return record(&session, options->quiet);
}

int record_command(int argc, char **argv)
{
    struct record_options options = {
        .frequency = DEFAULT_FREQUENCY, .pid = NOT_GIVEN, .ready_fd = -1};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
         "Write FILE, and the agent's logs to FILE.jit (default: " DEFAULT_RECORDING ")", "FILE"},
        {"freq", 'F', 0, G_OPTION_ARG_INT, &options.frequency,
         "Take HZ samples a second (default: " G_STRINGIFY(DEFAULT_FREQUENCY) ")", "HZ"},
        {"event", 'e', 0, G_OPTION_ARG_STRING, &options.event,
         "Sample one of perf's generic events (default: " DEFAULT_EVENT ")", "NAME"},
        {"delay", 'D', 0, G_OPTION_ARG_INT, &options.delay_ms, "Skip a warm-up of MS milliseconds",
         "MS"},
        {"off-cpu", 0, 0, G_OPTION_ARG_NONE, &options.off_cpu,
         "Also record where and why threads block (needs root)", NULL},
        {"pid", 'p', 0, G_OPTION_ARG_INT, &options.pid, "Attach to a running process", "PID"},
        {"tid", 't', 0, G_OPTION_ARG_INT, &options.tid, "With -p, sample only this thread", "TID"},
        {"jit-dir", 0, 0, G_OPTION_ARG_FILENAME, &options.jit_dir,
         "With -p, look for the agent's logs in DIR first", "DIR"},
        {"ready-fd", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &options.ready_fd,
         "For the agent: answer on FD once sampling has started", "FD"},
        {"duration", 'd', 0, G_OPTION_ARG_STRING, &options.duration, "With -p, stop after SECONDS",
         "SECONDS"},
        {"sampler", 0, 0, G_OPTION_ARG_STRING, &options.sampler, "auto (default), kernel or timer",
         "NAME"},
        {"no-source", 0, 0, G_OPTION_ARG_NONE, &options.no_source,
         "Keep no scripts or source maps with the recording", NULL},
        {"jit-bytecodes", 0, 0, G_OPTION_ARG_NONE, &options.jit_bytecodes,
         "Bun and jsc: find bytecodes in compiled code too, which slows compiling", NULL},
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &options.quiet, "Show no progress and no summary",
         NULL},
        {0},
    };
    g_auto(GStrv) given = g_strdupv(argv);
    g_autoptr(GError) error = NULL;
    int status = parse_options(&help, entries, &argc, &argv, &error)
                     ? run(&options, given, argv + 1)
                     : report_usage_error("record", error);

    g_free(options.jit_dir);
    g_free(options.output);
    g_free(options.event);
    g_free(options.sampler);
    g_free(options.duration);
    return status;
}
