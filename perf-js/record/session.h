/* One recording from start to end. It takes over the signals of this process. */
#pragma once

#include "base/error.h"
#include "record/spools.h"

#include <linux/perf_event.h>
#include <stdint.h>

enum sampler_choice {
    SAMPLER_AUTO,
    SAMPLER_KERNEL,
    SAMPLER_TIMER
};

struct session_options {
    const char *path;
    char **command;      /* to run, or NULL to attach */
    const char *agent;   /* the library to preload into the command */
    uint32_t pid;        /* to attach to */
    uint32_t tid;        /* the only one of its threads to sample, or 0 */
    const char *jit_dir; /* where to look first for its logs; may be NULL */
    int ready_fd; /* or -1. It gets a line when sampling starts: the timers' address, if any */

    struct perf_event_attr event; /* its type, config and frequency */
    enum sampler_choice sampler;
    bool off_cpu;
    bool keeps_sources;
    bool jit_bytecodes;
    uint64_t delay;    /* before sampling starts */
    uint64_t duration; /* of sampling after attaching; 0 for no limit */

    char **command_line; /* to be stored in the file */
    bool shows_progress;
    void (*say)(const char *format, ...) G_GNUC_PRINTF(1, 2); /* tells the user at once */
};

struct session_result {
    bool is_complete; /* the recording is; if not, the cause has been said */
    int status;       /* the command's, unless that is 0 and recording failed */
    uint64_t lost;
    struct spools *spools; /* or NULL. Free them once the sampled scripts have been kept */
};

/* What timers cannot do for these options, as in "-p needs perf events", or NULL. */
const char *session_need_for_perf_events(const struct session_options *options);

struct session_result session_run(const struct session_options *options, struct warnings *warnings);
