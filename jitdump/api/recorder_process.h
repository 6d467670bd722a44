/* Runs `perf-js record` on this process, from inside it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#define RING_ADDRESS_SIZE 128

struct recorder_process {
    pid_t pid;                            /* 0 once it has ended */
    pid_t owner;                          /* the child of a fork leaves it alone */
    char ring_address[RING_ADDRESS_SIZE]; /* if it wants samples from the agent's timers; else "" */
};

/*
 * `argv` has --ready-fd=1, and this returns once the recorder has answered there. Its messages go
 * to the file `message_path`, or if that is NULL to standard error. On failure errno is the reason
 * why it could not be run, or 0 if it ran and has said what is wrong.
 */
bool recorder_process_start(struct recorder_process *recorder, char *const *argv,
                            const char *message_path);

/* Returns once the recording is complete. Does nothing the second time. */
void recorder_process_finish(struct recorder_process *recorder);
