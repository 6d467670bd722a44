#include "timer/thread_timer.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "timer/stack_copy.h"

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)

/* Programs count their signals up from SIGRTMIN, and tools such as Valgrind take the last few. */
#define SIGNALS_LEFT_AT_TOP 4

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

static __thread struct {
    const struct ring_writer *_Atomic writer; /* NULL while there is no timer */
    timer_t timer;
    struct thread_stack stack;
} this_thread;

static int timer_signal;
static pthread_key_t exit_key;
static int setup_errno;

static void take_sample(const struct ring_writer *writer, const mcontext_t *context, int overruns)
{
    struct ring_message *message = ring_writer_begin(writer, RING_SAMPLE);

    if (!message) {
        writer->ring->lost++;
        return;
    }

    /* The kernel looks at CPU timers once a tick, so one signal may stand for several intervals. */
    message->period = writer->ring->interval * ((uint64_t)overruns + 1);
    memcpy(message->registers, context->gregs, sizeof message->registers);
    message->stack_size =
        (uint32_t)stack_copy(&this_thread.stack, (uintptr_t)context->gregs[REG_RSP], message->stack,
                             sizeof message->stack);
    ring_writer_commit(writer, message);
}

static void on_timer(const siginfo_t *info, const ucontext_t *context)
{
    const struct ring_writer *writer = this_thread.writer;

    if (!writer)
        return;

    if (!ring_writer_is_live(writer))
        thread_timer_stop();
    else if (writer->ring->mode == RING_SAMPLING)
        take_sample(writer, &context->uc_mcontext, info->si_overrun);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    int error = errno;

    if (info->si_code == SI_TIMER && info->si_value.sival_ptr == &timer_signal) {
        on_timer(info, context);
    } else {
        /* Someone else sent it, so it ends the process as it would without us. */
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        (void)raise(number);
    }

    errno = error;
}

/* Returns a real-time signal that had no handler and now has ours, or 0. */
static int take_signal(void)
{
    /* Runtimes with tiny stacks, such as Go's in an addon, require SA_ONSTACK of every handler. */
    struct sigaction action = {
        .sa_sigaction = on_signal,
        .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK,
    };

    /* Another handler might never return to ours, and V8's profiler should not sample it. */
    sigfillset(&action.sa_mask);

    for (int number = SIGRTMAX - SIGNALS_LEFT_AT_TOP; number >= SIGRTMIN; number--) {
        struct sigaction before;

        if (sigaction(number, NULL, &before) == 0 && before.sa_handler == SIG_DFL &&
            sigaction(number, &action, NULL) == 0)
            return number;
    }

    return 0;
}

static void on_thread_exit(__attribute__((unused)) void *value)
{
    thread_timer_stop();
}

static void set_up(void)
{
    timer_signal = take_signal();
    setup_errno = timer_signal ? pthread_key_create(&exit_key, on_thread_exit) : EBUSY;
}

/* A thread inherits its creator's mask, and many are created with all signals blocked. */
static void unblock_timer_signal(void)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, timer_signal);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

/* Returns an errno value. */
static int arm(const struct ring_writer *writer)
{
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = timer_signal,
        .sigev_value.sival_ptr = &timer_signal,
    };
    struct timespec interval = {
        .tv_sec = (time_t)(writer->ring->interval / NANOSECONDS_PER_SECOND),
        .tv_nsec = (long)(writer->ring->interval % NANOSECONDS_PER_SECOND),
    };

    int problem = pthread_setspecific(exit_key, &this_thread);
    if (problem)
        return problem;

    event.sigev_notify_thread_id = gettid();
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &this_thread.timer) != 0)
        return errno;

    this_thread.stack = stack_find();
    this_thread.writer = writer;
    unblock_timer_signal();

    if (timer_settime(this_thread.timer, 0, &(struct itimerspec){interval, interval}, NULL) != 0)
        return errno;
    return 0;
}

void thread_timer_start(const struct ring_writer *writer)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, set_up);
    thread_timer_stop();

    int problem = setup_errno ? setup_errno : arm(writer);
    if (problem)
        writer->ring->timer_errno = (uint32_t)problem;
}

void thread_timer_stop(void)
{
    const struct ring_writer *writer = atomic_exchange(&this_thread.writer, NULL);

    /* The child of a fork has no timers, and may have given the same id to one of its own. */
    if (writer && writer->pid == (uint32_t)getpid())
        timer_delete(this_thread.timer);
}
