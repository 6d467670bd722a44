/* The recorded command. It gets all that this process had when it was forked. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* As in a shell. */
#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNAL_BASE 128

struct child {
    pid_t pid; /* 0 once it has been waited for */
    const char *name;
    int channel;
    int status; /* to exit with, after it has ended or failed to start */
};

/* Finds the program. Use g_free. On failure, sets the child's status. */
char *child_find_program(struct child *child, const char *name, GError **error);

/* Adds the agent to a GLib environment list, with `log_folder`, an absolute path, for its logs. */
bool child_preload_agent(char ***environment, const char *agent, const char *log_folder,
                         GError **error);

/* The child waits for child_release() before it runs the program. */
bool child_fork(struct child *child, const char *program, char **argv, char **environment,
                GError **error);
bool child_release(struct child *child, GError **error);

/* Its pid stays taken until child_wait(). */
bool child_has_ended(const struct child *child);

/* A child that has not been released ends without running anything. */
void child_wait(struct child *child);
