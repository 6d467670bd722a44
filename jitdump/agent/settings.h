/* The agent's settings, which come from the environment. docs/formats.md lists them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct settings {
    const char *folder;      /* NULL for the default one; points into the environment */
    uint64_t max_size;       /* of each log file, in bytes */
    uint64_t max_total_size; /* of the default folder */
    const char *bad_size;    /* the name of a variable that was not a size, or NULL */
    bool recording;          /* the process runs under `perf-js record` */
    bool jit_bytecodes;      /* JavaScriptCore is asked where compiled code came from */
    bool v8_tables;          /* V8's heap may be read */
};

struct settings settings_read(void);

/* From now on, the settings are for a program that ran before the agent was loaded. */
void settings_load_late(const char *folder);
