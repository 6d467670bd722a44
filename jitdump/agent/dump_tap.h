/*
 * For an engine that can only write its own jitdump. The engine is pointed at DUMP_TAP_FOLDER. When
 * it creates a file called jit-* there, it gets a memfd instead, and all that it writes, with
 * write() or through fdopen(), becomes records in the agent's logs. Its file never exists.
 */
#pragma once

#include <stdbool.h>

#include "agent/log.h"
#include "agent/records.h"

/* It does not exist, and nobody can create it. */
#define DUMP_TAP_FOLDER "/proc/self/perfjs"

struct dump_tap {
    struct log_engine engine; /* set logs_code_late if it writes from a queue */

    /* Called once, with the log's lock, when the logs have been created. May be NULL. */
    void (*start)(void);

    /* Called with the log's lock, in place of record_code(). May be NULL. */
    uint32_t (*record_code)(const struct code_description *code);
};

/*
 * Starts to watch for the engine's file. `tap` must live as long as the process. Returns false if
 * the engine could not be given a descriptor, and then it must not be told to write a jitdump.
 * The logs can be opened either way.
 */
bool dump_tap_install(const struct dump_tap *tap);

/* Creates the logs of the installed tap, once. Opening the engine's file does so too. */
void dump_tap_open_logs(void);

/* For open(): whether a file that is being created is the engine's, and a descriptor for that. */
bool dump_tap_takes(const char *path);
int dump_tap_open_file(void);
