#include "timer/signal_guard.h"

#include <dlfcn.h>

#include "timer/thread_timer.h"

#define EXPORTED __attribute__((visibility("default")))

typedef int action_function(int number, const struct sigaction *action, struct sigaction *old);

static action_function *_Atomic next_sigaction;
static __typeof__(signal) *_Atomic next_signal;
static __typeof__(signal) *_Atomic next_sysv_signal;

/* At load time, because these are called in signal handlers, where dlsym() is not safe. */
__attribute__((constructor)) static void find_originals(void)
{
    if (next_sigaction)
        return;

    next_signal = dlsym(RTLD_NEXT, "signal");
    next_sysv_signal = dlsym(RTLD_NEXT, "__sysv_signal");
    next_sigaction = dlsym(RTLD_NEXT, "sigaction");
}

int signal_guard_real_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    find_originals();
    return next_sigaction(number, action, old);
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
EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!keeps_signal(number, action ? action->sa_handler : SIG_DFL))
        return signal_guard_real_sigaction(number, action, old);

    if (old)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    return 0;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    find_originals();
    return keeps_signal(number, handler) ? SIG_DFL : next_signal(number, handler);
}

/* What signal() stands for in a program that is compiled as strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    find_originals();
    return keeps_signal(number, handler) ? SIG_DFL : next_sysv_signal(number, handler);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
