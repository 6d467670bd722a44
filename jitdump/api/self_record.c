/* PERFJS_RECORD=FILE: a process that has the agent preloaded records itself, from start to exit. */
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/detect.h"
#include "api/recorder_process.h"
#include "format/sample_ring.h"

#define RECORD_VARIABLE "PERFJS_RECORD"
#define PID_OPTION_SIZE 32

/* Before the timers' constructor, which looks for what this one puts in the environment. */
#define EARLY 101

static struct recorder_process recorder;

/* The command is beside this library in a build or an npm package, and in ../bin once installed. */
static void find_command(char command[PATH_MAX])
{
    char library[PATH_MAX] = "";
    Dl_info info;

    /* The loader may have come by way of a link, as from /lib or an installed npm package. */
    if (dladdr(&recorder, &info) && !realpath(info.dli_fname, library))
        snprintf(library, sizeof library, "%s", info.dli_fname);

    const char *folder = dirname(library);
    snprintf(command, PATH_MAX, "%s/perf-js", folder);
    if (access(command, X_OK) != 0)
        snprintf(command, PATH_MAX, "%s/../bin/perf-js", folder);
}

static void start_recording(const char *path)
{
    char command[PATH_MAX];
    char output[sizeof "--output=" + PATH_MAX];
    char pid[PID_OPTION_SIZE];

    find_command(command);
    snprintf(output, sizeof output, "--output=%s", path);
    snprintf(pid, sizeof pid, "--pid=%d", getpid());

    /* The recorder follows child processes, which must not start their own. */
    unsetenv(RECORD_VARIABLE);

    char *argv[] = {command, "record", "--quiet", "--ready-fd=1", output, pid, NULL};
    if (!recorder_process_start(&recorder, argv, NULL)) {
        if (errno)
            dprintf(STDERR_FILENO, "perf-js: not recording, because %s cannot be run: %m\n",
                    command);
        return;
    }

    setenv("PERFJS_MODE", "record", 1);
    if (*recorder.ring_address)
        setenv(SAMPLE_RING_VARIABLE, recorder.ring_address, 1);
}

/* A shell that starts the runtime leaves the recording to it. */
__attribute__((constructor(EARLY))) static void start_if_asked(void)
{
    const char *path = secure_getenv(RECORD_VARIABLE);
    int error = errno;

    if (path && *path && detect_engine())
        start_recording(path);
    errno = error;
}

/* After a crash the recorder finishes by itself. Here it is awaited, for whatever reads it next. */
__attribute__((destructor(EARLY))) static void finish_recording(void)
{
    recorder_process_finish(&recorder);
}
