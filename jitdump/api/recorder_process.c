#include "api/recorder_process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* In a process group of its own, Ctrl-C reaches the program and leaves the recorder to go on. */
static int spawn(pid_t *pid, char *const *argv, int ready_fd, const char *message_path)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ready_fd, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (message_path)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, message_path, O_WRONLY | O_CREAT,
                                         S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    int problem = posix_spawn(pid, argv[0], &actions, &attributes, argv, environ);

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

/* The answer is one short line, which a pipe passes whole. */
static bool read_answer(int fd, char address[RING_ADDRESS_SIZE])
{
    ssize_t size = TEMP_FAILURE_RETRY(read(fd, address, RING_ADDRESS_SIZE));
    bool is_line = size > 0 && address[size - 1] == '\n';

    address[is_line ? size - 1 : 0] = '\0';
    return is_line;
}

bool recorder_process_start(struct recorder_process *recorder, char *const *argv,
                            const char *message_path)
{
    int ends[2];

    *recorder = (struct recorder_process){.owner = getpid()};
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;

    int problem = spawn(&recorder->pid, argv, ends[1], message_path);
    close(ends[1]);

    bool is_ready = !problem && read_answer(ends[0], recorder->ring_address);
    close(ends[0]);

    if (problem)
        recorder->pid = 0;
    if (!is_ready)
        recorder_process_finish(recorder);

    errno = problem;
    return is_ready;
}

void recorder_process_finish(struct recorder_process *recorder)
{
    if (!recorder->pid || recorder->owner != getpid())
        return;

    /* If the program has reaped it, the pid may be another process's by now. */
    if (waitpid(recorder->pid, NULL, WNOHANG) == 0) {
        kill(recorder->pid, SIGTERM);
        TEMP_FAILURE_RETRY(waitpid(recorder->pid, NULL, 0));
    }
    recorder->pid = 0;
}
