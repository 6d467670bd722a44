#include "record/session.h"

#include "base/progress.h"
#include "format/sample_ring.h"
#include "perfdata/event_names.h"
#include "perfdata/own_recording.h"
#include "record/child.h"
#include "record/clock.h"
#include "record/files.h"
#include "record/kernel_sampler.h"
#include "record/log_copies.h"
#include "record/proc.h"
#include "record/read_ahead.h"
#include "record/recorder.h"
#include "record/signals.h"
#include "record/timer_sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LONGEST_WAIT (100 * NANOSECONDS_PER_MILLISECOND)
#define SPOOL_INTERVAL (50 * NANOSECONDS_PER_MILLISECOND)
#define ROUND_INTERVAL (250 * NANOSECONDS_PER_MILLISECOND)

struct session {
    const struct session_options *options;
    struct warnings *warnings;
    char *log_folder;

    struct child child;
    int attached_fd; /* a pidfd, or -1 */
    struct kernel_access access;
    bool uses_timers;
    struct sampler *sampler;
    char **timer_environment;
    int64_t clock_offset;              /* of this process's clock from the sampler's */
    struct warnings *sampler_warnings; /* its thread adds to them */

    struct event_source sources[SOURCE_OFF_CPU + 1];
    struct writer *writer;
    struct recorder *recorder;
    struct log_copies *copies; /* only when attached */
    struct spools *spools;     /* only for a command whose sources are kept */
    struct progress progress;
    uint64_t samples;
    uint64_t lost;
};

const char *session_need_for_perf_events(const struct session_options *options)
{
    /* A process that asks for its own recording starts its own timers. */
    if (!options->command && options->ready_fd < 0)
        return "-p needs perf events";
    if (options->off_cpu)
        return "--off-cpu needs perf events";
    return event_is_clock(&options->event) ? NULL : "this event needs perf events";
}

static bool choose_sampler(struct session *session, GError **error)
{
    const struct session_options *options = session->options;

    if (options->sampler != SAMPLER_TIMER)
        session->access = kernel_access_probe();
    session->uses_timers = options->sampler == SAMPLER_TIMER || session->access.refusal;
    if (!session->access.refusal)
        return true;

    g_autofree char *explanation = kernel_access_explain(session->access);
    const char *need = session_need_for_perf_events(options);

    if (need)
        return fail(error, "%s, and %s", need, explanation);
    if (options->sampler == SAMPLER_KERNEL)
        return fail(error, "%s", explanation);

    options->say("%s; using the timer sampler", explanation);
    return true;
}

static bool open_kernel_sampler(struct session *session, uint32_t pid, GError **error)
{
    const struct session_options *options = session->options;
    struct kernel_request request = {
        .access = session->access,
        .event = &options->event,
        .pid = pid,
        .tid = options->tid,
        .is_running = !options->command,
        .is_on = !options->delay,
        .off_cpu = options->off_cpu,
    };
    struct sampler *sampler = kernel_sampler_new(&request, session->sampler_warnings, error);

    session->clock_offset = proc_clock_offset((uint32_t)getpid());
    session->sampler = sampler ? read_ahead_new(sampler, error) : NULL;
    return session->sampler != NULL;
}

/* Nothing that the command inherits may change before the fork. */
static bool prepare_command(struct session *session, GError **error)
{
    const struct session_options *options = session->options;
    g_autofree char *program = child_find_program(&session->child, options->command[0], error);
    g_auto(GStrv) environment = g_get_environ();

    if (!program || !choose_sampler(session, error) ||
        !child_preload_agent(&environment, options->agent, session->log_folder, error))
        return false;

    if (options->jit_bytecodes)
        environment = g_environ_setenv(environment, "PERFJS_JIT_BYTECODES", "1", TRUE);

    if (session->uses_timers) {
        session->sampler = timer_sampler_new((unsigned)options->event.sample_freq, !options->delay,
                                             &environment, session->sampler_warnings, error);
        if (!session->sampler)
            return false;
    }

    if (!child_fork(&session->child, program, options->command, environment, error))
        return false;

    signals_catch(session->child.pid);
    return session->uses_timers ||
           open_kernel_sampler(session, (uint32_t)session->child.pid, error);
}

static void explain_unwatchable(uint32_t pid, int cause, GError **error)
{
    if (cause == ESRCH)
        fail(error, "there is no process %u", pid);
    else if (cause == EINVAL || cause == ENOENT)
        fail(error, "%u is a thread; -p takes the id of its process", pid);
    else
        fail(error, "cannot watch process %u: %s", pid, g_strerror(cause));
}

static bool prepare_attachment(struct session *session, GError **error)
{
    uint32_t pid = session->options->pid;

    session->attached_fd = (int)syscall(SYS_pidfd_open, pid, 0);
    if (session->attached_fd < 0) {
        explain_unwatchable(pid, errno, error);
        return false;
    }

    session->copies = log_copies_new(session->options->jit_dir);
    signals_catch(0);
    if (!choose_sampler(session, error))
        return false;
    if (!session->uses_timers)
        return open_kernel_sampler(session, pid, error);

    session->sampler =
        timer_sampler_new((unsigned)session->options->event.sample_freq, !session->options->delay,
                          &session->timer_environment, session->sampler_warnings, error);
    return session->sampler != NULL;
}

static size_t describe_sources(struct session *session)
{
    const struct session_options *options = session->options;
    struct event_source *sampled = &session->sources[SOURCE_SAMPLED];
    struct event_source *blocks = &session->sources[SOURCE_OFF_CPU];
    unsigned flags =
        (session->uses_timers ? OWN_TIMER_SAMPLER : 0) | (options->delay ? OWN_DELAYED : 0);

    sampled->attr = options->event;
    sampled->attr.inherit = sampled->attr.use_clockid = 1;
    sampled->attr.clockid = CLOCK_MONOTONIC;
    sampled->attr.mmap = sampled->attr.mmap2 = sampled->attr.comm = sampled->attr.task = 1;
    sampled->attr.context_switch = !session->uses_timers;
    sampled->attr.exclude_kernel = !session->uses_timers && !session->access.sees_kernel;
    sampled->attr.sig_data = own_sig_data(flags);
    sampled->name = event_name_from_attr(&sampled->attr);

    blocks->name = "off-cpu";
    blocks->attr = (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
        .sample_period = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .sig_data = own_sig_data(OWN_OFF_CPU),
    };
    return options->off_cpu ? 2 : 1;
}

static void say_ready(const struct session *session)
{
    const char *address = g_environ_getenv(session->timer_environment, SAMPLE_RING_VARIABLE);

    dprintf(session->options->ready_fd, "%s\n", address ? address : "");
    close(session->options->ready_fd);
}

static bool start(struct session *session, GError **error)
{
    const struct session_options *options = session->options;
    struct recording_files files;

    if (!(options->command ? prepare_command(session, error)
                           : prepare_attachment(session, error)) ||
        !recording_files_create(&files, options->path, error))
        return false;

    if (options->command && options->keeps_sources)
        session->spools = spools_new(session->log_folder, session->warnings);

    struct log_search search = {.user_folder = options->jit_dir,
                                .recording_folder = options->command ? session->log_folder : NULL,
                                .follow = true};

    session->writer =
        writer_new(files.fd, options->path, session->sources, describe_sources(session));
    session->recorder = recorder_new(session->writer, &search, session->warnings);
    if (session->access.sees_kernel)
        recorder_map_kernel(session->recorder);

    if (options->shows_progress && isatty(STDERR_FILENO))
        options->say("recording to %s; Ctrl-C ends it", options->path);

    if (writer_end_round(session->writer, error) &&
        (!options->command || child_release(&session->child, error))) {
        recording_files_keep(&files);
        if (options->ready_fd >= 0)
            say_ready(session);
        return true;
    }

    g_clear_pointer(&session->spools, spools_free);
    recording_files_undo(&files);
    return false;
}

/* Stops after the first event that is later than `time`, for a busy program always has more. */
static void drain(struct session *session, uint64_t time)
{
    uint64_t last_time = time - (uint64_t)session->clock_offset;
    struct event event = {0};

    while (event.time <= last_time && session->sampler->next(session->sampler, &event)) {
        if (event.type == EVENT_SAMPLE && event.sample.source == SOURCE_SAMPLED)
            session->samples++;
        if (event.type == EVENT_LOST)
            session->lost += event.lost.count;
        if (session->copies)
            log_copies_see(session->copies, &event);

        recorder_add(session->recorder, &event);
    }
}

static bool has_ended(const struct session *session)
{
    if (session->options->command)
        return child_has_ended(&session->child);

    return signals_ask_to_stop() ||
           poll(&(struct pollfd){.fd = session->attached_fd, .events = POLLIN}, 1, 0) > 0;
}

static void wait_until(struct session *session, uint64_t time)
{
    uint64_t now = clock_now();

    if (time > now)
        session->sampler->wait(session->sampler,
                               (int)(MIN(time - now, LONGEST_WAIT) / NANOSECONDS_PER_MILLISECOND) +
                                   1);
}

static bool follow(struct session *session, GError **error)
{
    const struct session_options *options = session->options;
    uint64_t start_time = clock_now();
    uint64_t sampling_time = options->delay ? start_time + options->delay : UINT64_MAX;
    uint64_t end_time =
        options->duration ? start_time + options->delay + options->duration : UINT64_MAX;
    uint64_t round_time = start_time + ROUND_INTERVAL;
    uint64_t spool_time = start_time;

    for (uint64_t now = start_time; now < end_time && !has_ended(session); now = clock_now()) {
        if (now >= sampling_time) {
            session->sampler->set_sampling(session->sampler, true);
            sampling_time = UINT64_MAX;
        }

        drain(session, now + LONGEST_WAIT);
        progress_update(
            &session->progress, "perf-js: %" PRIu64 " s, %" PRIu64 " samples, %" PRIu64 " lost",
            (now - start_time) / NANOSECONDS_PER_SECOND, session->samples, session->lost);

        if (session->spools && now >= spool_time) {
            spools_collect(session->spools);
            spool_time = now + SPOOL_INTERVAL;
        }

        if (now >= round_time) {
            if (!writer_end_round(session->writer, error))
                return false;
            round_time = now + ROUND_INTERVAL;
        }

        /* If draining was cut short, there is more already. */
        if (clock_now() < now + LONGEST_WAIT)
            wait_until(session, MIN(sampling_time, end_time));
    }

    return true;
}

static bool record(struct session *session, GError **error)
{
    const struct session_options *options = session->options;

    if (options->shows_progress)
        session->progress = progress_start(options->command != NULL);

    bool is_written = follow(session, error);

    session->sampler->set_sampling(session->sampler, false);
    progress_clear(&session->progress);
    if (!is_written) {
        g_prefix_error(error, "recording has stopped%s: ",
                       options->command ? ", and the program runs on" : "");
        return false;
    }

    drain(session, clock_now());
    return recorder_finish(session->recorder, options->command_line, error) &&
           (!session->copies || log_copies_write(session->copies, session->log_folder, error));
}

/* Messages must not end up in a file that took a closed stream's number. Exec closes these. */
static void fill_standard_descriptors(void)
{
    int fd = 0;

    while (fd >= 0 && fd <= STDERR_FILENO)
        fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    close(fd);
}

static char *absolute_log_folder(const char *path)
{
    g_autofree char *current = g_get_current_dir();

    return g_path_is_absolute(path) ? g_strconcat(path, LOG_FOLDER_SUFFIX, NULL)
                                    : g_strconcat(current, "/", path, LOG_FOLDER_SUFFIX, NULL);
}

static void close_session(struct session *session)
{
    if (session->sampler)
        session->sampler->free(session->sampler);
    if (session->attached_fd >= 0)
        close(session->attached_fd);

    warnings_add_all(session->warnings, session->sampler_warnings);
    warnings_free(session->sampler_warnings);

    g_clear_pointer(&session->copies, log_copies_free);
    g_clear_pointer(&session->recorder, recorder_free);
    g_clear_pointer(&session->writer, writer_free);
    g_free(session->sources[SOURCE_SAMPLED].name);
    g_strfreev(session->timer_environment);
    g_free(session->log_folder);
}

struct session_result session_run(const struct session_options *options, struct warnings *warnings)
{
    struct session session = {
        .options = options,
        .warnings = warnings,
        .sampler_warnings = warnings_new(),
        .log_folder = absolute_log_folder(options->path),
        .attached_fd = -1,
    };
    g_autoptr(GError) error = NULL;

    fill_standard_descriptors();

    bool is_complete = start(&session, &error) && record(&session, &error);
    if (!is_complete)
        options->say("%s", error->message);

    if (!is_complete)
        g_clear_pointer(&session.spools, spools_free);
    if (session.spools)
        spools_finish(session.spools);

    close_session(&session);
    if (session.child.pid)
        child_wait(&session.child);
    signals_release();

    int status = session.child.status ? session.child.status : !is_complete;
    return (struct session_result){is_complete, status, session.lost, session.spools};
}
