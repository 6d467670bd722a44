/*
 * Replaces sigaction() and signal(), so that the timers' signal looks unused to the program, and
 * is handed over without a stray tick if the program wants it.
 */
#include <signal.h>

#include "agent/interpose.h"
#include "timer/thread_timer.h"

DECLARE_NEXT(sigaction);
DECLARE_NEXT(signal);
DECLARE_NEXT(__sysv_signal);

/* At load time, because these are called in signal handlers, where dlsym() is not safe. */
__attribute__((constructor)) static void find_next_functions(void)
{
    (void)NEXT(sigaction);
    (void)NEXT(signal);
    (void)NEXT(__sysv_signal);
}

/* Returns whether the timers keep the signal. Their handler gives others' signals the default. */
static bool keeps_signal(int number, sighandler_t wanted)
{
    if (!thread_timer_has_signal(number))
        return false;

    if (wanted != SIG_DFL)
        thread_timer_give_up_signal();
    return wanted == SIG_DFL;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc uses reserved ones */
INTERPOSED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!keeps_signal(number, action ? action->sa_handler : SIG_DFL))
        return NEXT(sigaction)(number, action, old);

    if (old)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    return 0;
}

INTERPOSED sighandler_t signal(int number, sighandler_t handler)
{
    return keeps_signal(number, handler) ? SIG_DFL : NEXT(signal)(number, handler);
}

/* What signal() stands for in a program that is compiled as strict ISO C. */
INTERPOSED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return keeps_signal(number, handler) ? SIG_DFL : NEXT(__sysv_signal)(number, handler);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
