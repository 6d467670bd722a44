/* What profile() cannot do in JavaScript: attach the agent, and wait without an event loop. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/log.h"
#include "api/binding.h"
#include "api/private_logs.h"
#include "api/recorder_process.h"
#include "timer/thread_timer.h"
#include "v8/attach.h"

#define MESSAGE_SIZE (PATH_MAX + 256)

static const napi_type_tag tag = {0x4f7a91c3e8b25d06, 0xa26d0c94b17e3f85};

struct session {
    struct recorder_process process;
    struct ring_writer writer;
    const struct ring_writer *outer_writer; /* the thread's before this one, or NULL */
};

static __thread bool has_timer_session;

static napi_value attach(napi_env env, napi_callback_info info)
{
    napi_value descriptors = NULL;
    struct private_log logs[PRIVATE_LOG_COUNT];
    size_t count = private_logs_attach(logs);

    (void)info;
    napi_create_object(env, &descriptors);
    for (size_t i = 0; i < count; i++)
        napi_set_named_property(env, descriptors, logs[i].name, binding_number(env, logs[i].fd));
    return descriptors;
}

static napi_value thread_id(napi_env env, napi_callback_info info)
{
    (void)info;
    return binding_number(env, gettid());
}

static void finish(struct session *session)
{
    if (session->writer.ring) {
        if (session->outer_writer)
            thread_timer_start(session->outer_writer);
        else
            thread_timer_stop();

        ring_writer_announce_exit(&session->writer);
        ring_writer_close(&session->writer);
        has_timer_session = false;
    }

    recorder_process_finish(&session->process);
}

static void finalize(napi_env env, void *session, void *hint)
{
    (void)env;
    (void)hint;
    finish(session);
    free(session);
}

/* Returns NULL, or what is wrong. */
static const char *start_timer(struct session *session)
{
    if (has_timer_session)
        return "without perf events, a thread can be in only one profile() at a time";
    if (!ring_writer_open(&session->writer, session->process.ring_address))
        return "perf-js could not reach its recorder's shared memory";

    has_timer_session = true;
    session->outer_writer = thread_timer_writer();
    thread_timer_start(&session->writer);
    return NULL;
}

/* Takes an object to keep the session in, the file for messages, and the command's words. */
static napi_value start_recorder(napi_env env, napi_callback_info info)
{
    if (!v8_can_attach() && !*log_name()) {
        napi_throw_error(env, NULL, "outside Node, profile() needs LD_PRELOAD=libperfjs.so");
        return NULL;
    }

    struct arguments arguments = binding_arguments(env, info);
    struct session *session = calloc(1, sizeof *session);
    char strings[MAX_ARGUMENTS][PATH_MAX];
    char *words[MAX_ARGUMENTS + 1] = {0};
    char message[MESSAGE_SIZE];

    if (!session || !binding_wrap(env, arguments.values[0], &tag, session, finalize))
        return NULL;

    for (size_t i = 1; i < arguments.count; i++) {
        words[i] = strings[i];
        napi_get_value_string_utf8(env, arguments.values[i], words[i], PATH_MAX, NULL);
    }

    if (!recorder_process_start(&session->process, words + 2, words[1])) {
        if (!errno)
            return binding_number(env, false);

        snprintf(message, sizeof message, "cannot run %s: %m", words[2]);
        napi_throw_error(env, NULL, message);
        return NULL;
    }

    const char *problem = *session->process.ring_address ? start_timer(session) : NULL;
    if (problem) {
        finish(session);
        napi_throw_error(env, NULL, problem);
    }
    return binding_number(env, true);
}

static napi_value finish_recorder(napi_env env, napi_callback_info info)
{
    struct session *session = binding_unwrap(env, binding_arguments(env, info).values[0], &tag);

    if (session)
        finish(session);
    return NULL;
}

const struct binding_function recorder_functions[] = {
    {"attach", attach},
    {"threadId", thread_id},
    {"startRecorder", start_recorder},
    {"finishRecorder", finish_recorder},
    {NULL, NULL},
};
