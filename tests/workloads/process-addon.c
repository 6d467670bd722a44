/* A Node addon that does what JavaScript cannot. $ADDON_ACTION says what, each time it is loaded.
 */
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t signals_seen;

static void count_signal(int number)
{
    (void)number;
    signals_seen++;
}

static void set_real_time_signals(void (*handler)(int))
{
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++) {
        struct sigaction old;

        if (sigaction(number, &(struct sigaction){.sa_handler = handler}, &old) != 0 ||
            old.sa_handler != SIG_DFL)
            printf("signal %d was taken\n", number);
    }
}

/* The child cannot run JavaScript, because V8 keeps its heap from it. */
static void fork_and_wait(void)
{
    int status = 0;
    char path[PATH_MAX];

    if (fork() == 0) {
        set_real_time_signals(count_signal);
        (void)fflush(stdout);
        _exit(readlink("/proc/self/exe", path, sizeof path) > 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }

    if (wait(&status) > 0)
        printf("child: %d\n", status);
}

void *napi_register_module_v1(void *environment, void *exports)
{
    const char *action = getenv("ADDON_ACTION");
    (void)environment;

    if (!action)
        return exports;

    if (strcmp(action, "fork") == 0) {
        fork_and_wait();
    } else if (strcmp(action, "reset") == 0) {
        set_real_time_signals(SIG_DFL);
        for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
            (void)signal(number, SIG_DFL);
    } else if (strcmp(action, "handle") == 0) {
        set_real_time_signals(count_signal);
    } else if (strcmp(action, "raise") == 0) {
        for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
            (void)raise(number);
        printf("%d extra signals\n", signals_seen - (SIGRTMAX - SIGRTMIN + 1));
    }

    (void)fflush(stdout);
    return exports;
}
