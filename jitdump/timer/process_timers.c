/*
 * Gives each thread a timer when the recorder asks for that: the main thread from a constructor,
 * and the others by replacing pthread_create().
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "agent/detect.h"
#include "agent/interpose.h"
#include "timer/thread_timer.h"

typedef void *thread_routine(void *argument);

struct thread_start {
    thread_routine *routine;
    void *argument;
};

DECLARE_NEXT(pthread_create);

static struct ring_writer writer;

static void open_ring(void)
{
    const char *address = detect_engine() ? secure_getenv(SAMPLE_RING_VARIABLE) : NULL;

    if (address)
        ring_writer_open(&writer, address);
}

/* Another library's constructor may create a thread before ours has run. */
static bool is_recorded(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int error = errno;

    pthread_once(&once, open_ring);
    bool is_live = ring_writer_is_live(&writer);

    errno = error;
    return is_live;
}

static void start_timer(void)
{
    int error = errno;

    thread_timer_start(&writer);
    errno = error;
}

__attribute__((constructor)) static void start_process(void)
{
    if (is_recorded())
        start_timer();
}

__attribute__((destructor)) static void end_process(void)
{
    if (is_recorded())
        ring_writer_announce_exit(&writer);
}

static void *run_thread(void *context)
{
    struct thread_start start = *(struct thread_start *)context;

    free(context);
    start_timer();
    return start.routine(start.argument);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc uses reserved ones */
INTERPOSED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                              thread_routine *routine, void *argument)
{
    struct thread_start *start = is_recorded() ? malloc(sizeof *start) : NULL;
    if (!start)
        return NEXT(pthread_create)(thread, attributes, routine, argument);

    *start = (struct thread_start){routine, argument};

    int result = NEXT(pthread_create)(thread, attributes, run_thread, start);
    if (result != 0)
        free(start);
    return result;
}
