/*
 * How the agent gets into Deno, which exports none of V8's API. Before it starts V8, Deno asks
 * getenv() for DENO_V8_FLAGS, and the agent's answer turns on V8's jitdump. The environment itself
 * does not change, so the program and its children see what the user set.
 */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/detect.h"
#include "agent/dump_tap.h"
#include "agent/environment.h"
#include "agent/linkage.h"
#include "agent/log.h"
#include "agent/object_table.h"
#include "agent/symtab.h"
#include "deno/flags.h"
#include "deno/log_sink.h"
#include "v8/api.h"

#define FLAGS_VARIABLE "DENO_V8_FLAGS"

#define DUMP_FLAGS "--perf-prof,--no-perf-prof-unwinding-info,--perf-prof-path=" DUMP_TAP_FOLDER
#define LOG_FLAGS ",--no-logfile-per-isolate,--logfile=" LOG_SINK_PATH
#define TRAMPOLINE_FLAGS ",--interpreted-frames-native-stack"

#define V8_THREAD_PREFIX "V8 "

extern void napi_module_register(void) IMPORTED;
extern void uv_async_init(void) IMPORTED;

static char *const *arguments;
static _Atomic bool has_started;

/* Of the runtimes that load Node's addons, Deno 2 alone has libuv's API without V8's. */
static bool is_deno(void)
{
    return napi_module_register && uv_async_init && !v8_try_get_current;
}

ENGINE_DETECTOR(is_deno);

static void start(void)
{
    has_started = true;

    if (!symtab_find(napi_module_register, NULL, 0))
        log_note("Garbage collection and compilation count as C/C++ or Host, because this Deno has "
                 "no symbols.");
}

/* For Ignition and Sparkplug, V8 gives lines by bytecode offset, which no sample has. */
static uint32_t record_compiled_code(struct code_description code)
{
    if (span_starts_with(code.name, "JS:~") || span_starts_with(code.name, "JS:^"))
        code.debug_info = (struct span){0};
    return record_code(&code);
}

/* Each isolate begins by announcing all the builtins, on its own thread. */
static uint32_t record_deno_code(const struct code_description *code)
{
    static __thread bool has_isolate;

    if (!span_starts_with(code->name, "Builtin:") &&
        !span_starts_with(code->name, "BytecodeHandler:"))
        return record_compiled_code(*code);

    if (!has_isolate)
        record_isolate();
    has_isolate = true;

    const struct known_object *known = object_table_find((uintptr_t)code->instructions.data);
    return known && known->fingerprint == code->instructions.size ? known->id : record_code(code);
}

static const struct dump_tap tap = {
    .engine = {.name = "V8", .version = ""},
    .start = start,
    .record_code = record_deno_code,
};

static bool is_v8_thread(const char *name_path)
{
    char name[sizeof V8_THREAD_PREFIX];
    FILE *file = fopen(name_path, "re");

    if (!file)
        return false;

    bool matches = fgets(name, sizeof name, file) && strcmp(name, V8_THREAD_PREFIX) == 0;
    fclose(file);
    return matches;
}

/* Then it is the program that asks. What `deno compile` makes never asks for itself. */
static bool v8_is_running(void)
{
    glob_t names;
    bool is_running = has_started;

    if (is_running || glob("/proc/self/task/*/comm", GLOB_NOSORT, NULL, &names) != 0)
        return is_running;

    for (size_t i = 0; i < names.gl_pathc && !is_running; i++)
        is_running = is_v8_thread(names.gl_pathv[i]);

    globfree(&names);
    return is_running;
}

/* The user's flags come last, so they win. Like the environment, the result is never freed. */
static char *add_flags(char *value)
{
    struct user_flags user = user_flags_read(value, arguments);
    char *all = NULL;

    if (user.exclude_agent || v8_is_running() || !log_sink_install() || !dump_tap_install(&tap))
        return value;

    if (asprintf(&all, DUMP_FLAGS "%s%s%s%s", user.want_log ? "" : LOG_FLAGS,
                 user.jitless ? "" : TRAMPOLINE_FLAGS, value ? "," : "", value ? value : "") < 0)
        return value;
    return all;
}

static char *answer_getenv(const char *name, char *value)
{
    return strcmp(name, FLAGS_VARIABLE) == 0 ? add_flags(value) : value;
}

__attribute__((constructor)) static void keep_arguments(int count, char *const *values)
{
    (void)count;
    arguments = values;
    if (is_deno())
        environment_set_hook(answer_getenv);
}
