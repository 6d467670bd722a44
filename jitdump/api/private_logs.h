/*
 * Attaches an agent that was not preloaded. Nobody asked for its logs, so they have no names and
 * vanish with the process. A recorder reaches them through /proc.
 */
#pragma once

#include <limits.h>
#include <stddef.h>

#define PRIVATE_LOG_COUNT 2

struct private_log {
    char name[NAME_MAX + 1]; /* that it would have had */
    int fd;
};

/* Attaches to the calling thread's isolate. Gives the number of logs that have no names. */
size_t private_logs_attach(struct private_log logs[PRIVATE_LOG_COUNT]);
