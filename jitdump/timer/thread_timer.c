#include "timer/thread_timer.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/queue.h>

#include "agent/clock.h"
#include "agent/interpose.h"
#include "timer/stack_copy.h"

/* Programs count their signals up from SIGRTMIN, and tools such as Valgrind take the last few. */
#define SIGNALS_LEFT_AT_TOP 4

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

/* signal_guard.c replaces it. set_up() looks it up, before any signal handler can need it. */
DECLARE_NEXT(sigaction);

static __thread struct thread_timer {
    const struct ring_writer *_Atomic writer; /* NULL while there is no timer */
    timer_t timer;
    struct thread_stack stack;
    LIST_ENTRY(thread_timer) link;
} this_thread;

/* The lock guards the list and the loss of the signal. Only `timers_pid` may take it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, thread_timer) timers;
static pid_t timers_pid;

static _Atomic int timer_signal; /* 0 if there is none, or the program has taken it */
static pthread_key_t exit_key;
static int setup_errno;

/* Signal handlers take the lock too, so none may run on the thread that holds it. */
static void lock_timers(sigset_t *mask)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, mask);
    pthread_mutex_lock(&lock);
}

static void unlock_timers(const sigset_t *mask)
{
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

static void set_action(int number, sighandler_t handler)
{
    NEXT(sigaction)(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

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
        set_action(number, SIG_DFL);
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

        if (NEXT(sigaction)(number, NULL, &before) == 0 && before.sa_handler == SIG_DFL &&
            NEXT(sigaction)(number, &action, NULL) == 0)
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
    timers_pid = getpid();
    timer_signal = take_signal();
    setup_errno = pthread_key_create(&exit_key, on_thread_exit);
}

/* Needs the lock, and edits the `mask` that comes back with its release. Returns an errno value. */
static int arm(const struct ring_writer *writer, sigset_t *mask)
{
    if (!timer_signal)
        return EBUSY;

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

    this_thread.writer = writer;
    LIST_INSERT_HEAD(&timers, &this_thread, link);

    /* A thread inherits its creator's mask, and many are created with all signals blocked. */
    sigdelset(mask, timer_signal);

    if (timer_settime(this_thread.timer, 0, &(struct itimerspec){interval, interval}, NULL) != 0)
        return errno;
    return 0;
}

void thread_timer_start(const struct ring_writer *writer)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, set_up);
    thread_timer_stop();

    /* Not under the lock: this allocates, and a waiting handler may be inside malloc(). */
    this_thread.stack = stack_find();

    sigset_t mask;
    lock_timers(&mask);
    int problem = setup_errno ? setup_errno : arm(writer, &mask);
    unlock_timers(&mask);

    if (problem)
        writer->ring->timer_errno = (uint32_t)problem;
}

const struct ring_writer *thread_timer_writer(void)
{
    return this_thread.writer;
}

/* Needs the lock. */
static void delete_timer(struct thread_timer *thread)
{
    timer_delete(thread->timer);
    LIST_REMOVE(thread, link);
    thread->writer = NULL;
}

void thread_timer_stop(void)
{
    /* The child of a fork has no timers, and may have given the same id to one of its own. */
    if (timers_pid != getpid())
        return;

    sigset_t mask;
    lock_timers(&mask);
    if (this_thread.writer)
        delete_timer(&this_thread);
    unlock_timers(&mask);
}

bool thread_timer_has_signal(int number)
{
    struct sigaction action;

    /* A child has its own actions, even if it shares this memory. So the kernel is asked. */
    return number == timer_signal && number != 0 && NEXT(sigaction)(number, NULL, &action) == 0 &&
           action.sa_sigaction == on_signal;
}

void thread_timer_give_up_signal(void)
{
    if (timers_pid != getpid()) {
        set_action(timer_signal, SIG_DFL);
        return;
    }

    int error = errno;
    sigset_t mask;
    lock_timers(&mask);

    while (!LIST_EMPTY(&timers)) {
        LIST_FIRST(&timers)->writer->ring->timer_errno = EBUSY;
        delete_timer(LIST_FIRST(&timers));
    }

    if (timer_signal) {
        /* Ignoring a signal discards it wherever it is pending. */
        set_action(timer_signal, SIG_IGN);
        set_action(timer_signal, SIG_DFL);
        timer_signal = 0;
    }

    unlock_timers(&mask);
    errno = error;
}
