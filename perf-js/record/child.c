#include "record/child.h"

#include "format/side_log.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool fail_to_run(struct child *child, int cause, GError **error)
{
    child->status = cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
    return fail(error, "cannot run %s: %s", child->name, g_strerror(cause));
}

char *child_find_program(struct child *child, const char *name, GError **error)
{
    char *program = g_find_program_in_path(name);

    child->name = name;
    if (program)
        return program;

    if (strchr(name, '/')) {
        fail_to_run(child, access(name, F_OK) == 0 ? EACCES : errno, error);
    } else {
        child->status = EXIT_NOT_FOUND;
        fail(error, "%s: command not found", name);
    }
    return NULL;
}

static void append_to_list(char ***environment, const char *variable, const char *item)
{
    const char *old = g_environ_getenv(*environment, variable);
    g_autofree char *list = old && *old ? g_strconcat(old, ":", item, NULL) : g_strdup(item);

    *environment = g_environ_setenv(*environment, variable, list, TRUE);
}

bool child_preload_agent(char ***environment, const char *agent, const char *log_folder,
                         GError **error)
{
    if (strchr(agent, ':'))
        return fail(error, "%s cannot be preloaded: move perf-js to a path without a colon", agent);

    /* The loader splits LD_PRELOAD at spaces, but not its search path. */
    if (strchr(agent, ' ')) {
        g_autofree char *folder = g_path_get_dirname(agent);

        append_to_list(environment, "LD_LIBRARY_PATH", folder);
        agent = strrchr(agent, '/') + 1;
    }

    append_to_list(environment, "LD_PRELOAD", agent);
    *environment = g_environ_setenv(*environment, LOG_FOLDER_VARIABLE, log_folder, TRUE);
    *environment = g_environ_setenv(*environment, "PERFJS_MODE", "record", TRUE);
    return true;
}

/* The channel brings one byte as the word to start, and takes back an errno if exec fails. */
static G_NORETURN void run_when_released(int channel, const char *program, char **argv,
                                         char **environment)
{
    char word = 0;

    if (TEMP_FAILURE_RETRY(read(channel, &word, sizeof word)) == sizeof word) {
        execvpe(program, argv, environment);

        int cause = errno;
        send(channel, &cause, sizeof cause, MSG_NOSIGNAL);
    }
    _exit(EXIT_FAILURE);
}

bool child_fork(struct child *child, const char *program, char **argv, char **environment,
                GError **error)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, "cannot start a process: %s", g_strerror(errno));

    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        run_when_released(ends[1], program, argv, environment);
    }

    if (pid < 0) {
        fail(error, "cannot start a process: %s", g_strerror(errno));
        close(ends[0]);
    } else {
        child->pid = pid;
        child->channel = ends[0];
    }

    close(ends[1]);
    return pid > 0;
}

bool child_release(struct child *child, GError **error)
{
    int cause = 0;

    send(child->channel, "", 1, MSG_NOSIGNAL);
    if (TEMP_FAILURE_RETRY(read(child->channel, &cause, sizeof cause)) == sizeof cause)
        return fail_to_run(child, cause, error);
    return true;
}

bool child_has_ended(const struct child *child)
{
    siginfo_t info = {0};

    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

void child_wait(struct child *child)
{
    int status = 0;

    close(child->channel);
    TEMP_FAILURE_RETRY(waitpid(child->pid, &status, 0));
    child->pid = 0;

    if (!child->status)
        child->status =
            WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}
