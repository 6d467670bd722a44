/*
 * How the agent gets into JavaScriptCore. The engine asks for JSC_SIGNAL_FOR_GC just before it
 * reads its options, and its host asks for other variables before any script runs. The agent
 * watches getenv() to catch those moments, so a Bun command that runs no script logs nothing.
 */
#include <stdatomic.h>

#include "agent/detect.h"
#include "agent/dump_tap.h"
#include "agent/environment.h"
#include "jsc/diagnostics.h"
#include "jsc/host.h"
#include "jsc/llint.h"
#include "jsc/options.h"
#include "jsc/script.h"

#define FIRST_VARIABLE "JSC_SIGNAL_FOR_GC"

/* These are asked for only after the options have been read. */
#define JIT_VARIABLE "JavaScriptCoreUseJIT"
#define BUN_VARIABLE_PREFIX "BUN_"

static __thread bool is_starting_engine;

static const struct dump_tap tap = {
    .engine = {.name = "JavaScriptCore", .version = "", .logs_code_late = true},
    .record_code = script_record_code,
};

/* Returns NULL, or why the engine will not describe its code to the agent. */
static const char *request_jitdump(bool has_tap)
{
    if (jsc_option_is_users("useJITDump") || jsc_option_is_users("jitDumpDirectory"))
        return "useJITDump or jitDumpDirectory is set in the environment";
    if (!has_tap)
        return "the agent cannot receive the engine's jitdump";
    if (!jsc_option_set("jitDumpDirectory", DUMP_TAP_FOLDER) || !jsc_option_set("useJITDump", "1"))
        return "this JavaScriptCore has no jitdump";
    return NULL;
}

static void start_engine(void)
{
    bool has_tap = dump_tap_install(&tap);

    dump_tap_open_logs();
    if (!log_lock())
        return;

    record_isolate();

    const char *problem = request_jitdump(has_tap);
    if (problem)
        log_note("The agent is not logging compiled JavaScript, because %s.", problem);

    jsc_diagnostics_start();
    log_unlock();
}

static void follow_start(const char *variable)
{
    bool is_ready = llint_is_ready() || span_starts_with(span_of(variable), BUN_VARIABLE_PREFIX);

    if (is_ready || strcmp(variable, JIT_VARIABLE) == 0)
        jsc_options_withdraw();

    if (is_ready) {
        is_starting_engine = false;
        llint_log();
    }
}

static char *answer_getenv(const char *name, char *value)
{
    static atomic_flag has_started = ATOMIC_FLAG_INIT;

    if (is_starting_engine) {
        follow_start(name);
        return value ? value : jsc_options_answer(name);
    }

    if (strcmp(name, FIRST_VARIABLE) == 0 && !atomic_flag_test_and_set(&has_started)) {
        start_engine();
        is_starting_engine = true;
    }
    return value;
}

static bool is_host(void)
{
    return jsc_host() != JSC_HOST_NONE;
}

ENGINE_DETECTOR(is_host);

__attribute__((constructor)) static void start_process(int count, char *const *arguments)
{
    (void)count;
    if (!is_host())
        return;

    jsc_options_prepare(arguments);
    environment_set_hook(answer_getenv);
}
