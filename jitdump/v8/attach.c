/*
 * How the agent gets into V8. Node asks for its own path whenever it creates an environment: once
 * for the main thread and once for each worker, on that thread, with the isolate entered and before
 * any of the user's code has run. The agent replaces readlink() to catch that moment.
 */

/* The checked variant of readlink() is inline, and could not be defined here. */
#undef _FORTIFY_SOURCE

#include "v8/attach.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "agent/detect.h"
#include "agent/interpose.h"
#include "agent/log.h"
#include "agent/probe.h"
#include "v8/api.h"
#include "v8/deopts.h"
#include "v8/events.h"
#include "v8/heap.h"
#include "v8/layout.h"
#include "v8/opcodes.h"
#include "v8/trampolines.h"

DECLARE_NEXT(readlink);

static struct event_options event_options;

static bool exports_v8(void)
{
    return v8_try_get_current != NULL;
}

ENGINE_DETECTOR(exports_v8);

/* Returns NULL, or why V8's internals are out of bounds. */
static const char *prepare_heap(const struct settings *settings)
{
    if (!settings->v8_tables)
        return "PERFJS_V8_TABLES is 0";
    if (!probe_works())
        return "this kernel cannot check the agent's reads";

    const char *problem = layout_init(v8_get_version());
    if (!problem)
        heap_enable();
    return problem;
}

static void start_process(void)
{
    struct settings settings = settings_read();
    const char *problem = prepare_heap(&settings);

    struct log_engine engine = {
        .name = "V8",
        .version = v8_get_version(),
        .bytecode_header_size = problem ? 0 : (uint32_t)v8_layout.bytecode.header_size,
    };
    if (!log_open(&settings, &engine))
        return;

    struct v8_internals internals = internals_find();

    /* Of an unknown V8, use only the sizes: they are plain bytes, and they check the names. */
    if (problem)
        internals.builtins = (struct span){0};

    if (!log_lock())
        return;

    if (problem)
        log_note("Source lines, the bytecodes of compiled code, inlined functions and the names of "
                 "interpreted callers are missing, because %s.",
                 problem);

    deopts_init(!problem);

    bool has_opcodes = opcodes_log(&internals);
    event_options = (struct event_options){
        .existing_code = settings.recording || internals.is_stripped || !has_opcodes,
        .builtins = internals.is_stripped,
    };

    if (!problem && !settings.recording) {
        problem = trampolines_enable(&internals);
        if (problem)
            log_note("Interpreted callers have no names, because %s.", problem);
    }

    log_unlock();
}

bool v8_can_attach(void)
{
    return v8_try_get_current && v8_set_code_handler && v8_get_version;
}

void v8_attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static __thread struct v8_isolate *attached;

    struct v8_isolate *isolate = v8_can_attach() ? v8_try_get_current() : NULL;
    if (!isolate || isolate == attached)
        return;

    attached = isolate;
    pthread_once(&once, start_process);
    events_listen(isolate, event_options);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc uses reserved ones */
INTERPOSED ssize_t readlink(const char *path, char *buffer, size_t size)
{
    ssize_t result = NEXT(readlink)(path, buffer, size);
    int error = errno;

    bool path_is_readable = result >= 0 || error == ENOENT || error == EACCES;

    if (v8_can_attach() && path_is_readable && strcmp(path, "/proc/self/exe") == 0)
        v8_attach();

    errno = error;
    return result;
}
