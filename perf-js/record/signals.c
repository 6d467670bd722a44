#include "record/signals.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <unistd.h>

static const int forwarded[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

static volatile sig_atomic_t receiver;
static volatile sig_atomic_t is_stop_asked;

/* A terminal signals the whole group, except that only a session's leader hears of a hang-up. */
static bool has_reached_child(int number, const siginfo_t *info)
{
    if (info->si_code != SI_KERNEL)
        return info->si_pid == receiver;
    if (number == SIGHUP && getsid(0) == getpid())
        return false;
    return getpgid(receiver) == getpgrp();
}

static void on_signal(int number, siginfo_t *info, void *context G_GNUC_UNUSED)
{
    int saved_errno = errno;

    if (!receiver)
        is_stop_asked = true;
    else if (!has_reached_child(number, info))
        kill(receiver, number);
    errno = saved_errno;
}

/* Its only job is to end a sampler's wait. */
static void on_child(int number G_GNUC_UNUSED)
{
}

static bool is_ignored(int number)
{
    struct sigaction action;

    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

void signals_catch(pid_t child)
{
    struct sigaction forward = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigset_t none;

    receiver = child;
    for (size_t i = 0; i < G_N_ELEMENTS(forwarded); i++) {
        /* As under nohup. */
        if (forwarded[i] != SIGHUP || !is_ignored(SIGHUP))
            sigaction(forwarded[i], &forward, NULL);
    }

    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = on_child, .sa_flags = SA_RESTART}, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

bool signals_ask_to_stop(void)
{
    return is_stop_asked;
}

void signals_release(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(forwarded); i++) {
        if (!is_ignored(forwarded[i]))
            (void)signal(forwarded[i], SIG_DFL);
    }
}
