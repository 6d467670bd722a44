/* The agent's settings, which come from the environment. docs/formats.md lists them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct settings {
    const char *folder; /* NULL for the default one; points into the environment */
    uint64_t max_size;  /* of each log file, in bytes */
    bool bad_max_size;  /* PERFJS_MAX_SIZE was not a size, so max_size is the default */
    bool recording;     /* the process runs under `perf-js record` */
    bool v8_tables;     /* V8's heap may be read */
};

struct settings settings_read(void);
