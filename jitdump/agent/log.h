/*
 * The side log of this process: its life, its clock markers and how a record is appended. Its lock
 * is the agent's only one, and guards the jitdump and the tables too. records.h has the records.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/settings.h"
#include "agent/span.h"
#include "format/side_log.h"

struct log_engine {
    const char *name;
    const char *version;
    uint32_t bytecode_header_size;
    bool logs_code_late; /* code can run before it is announced */
};

/* Creates both logs and plants the first marker. Call it once, before any other function here. */
bool log_open(const struct settings *settings, const struct log_engine *engine);

/*
 * Takes the lock, plants a marker if one is due, and fixes the time of the records that follow.
 * Returns false, without the lock, if nothing is being logged: the log could not be opened, has
 * stopped, or belongs to the parent of this process. log_unlock() restores errno.
 */
bool log_lock(void);
void log_unlock(void);

/* The file's name in its folder, or "" before it is opened, and its descriptor. */
const char *log_name(void);
int log_descriptor(void);

/* All that follows needs the lock. */

uint64_t log_time(void);

/*
 * Starts a record: a zeroed struct of `size` bytes, with room for blobs of `blobs_size` bytes in
 * all. If there is no room, stops the log for good and returns NULL.
 */
void *log_begin(enum side_record_type type, size_t size, size_t blobs_size);

/* Adds a blob to the record, and returns its bytes for the caller to fill. */
void *log_add_blob(struct side_blob *blob, size_t size);
void log_copy_blob(struct side_blob *blob, struct span bytes);

/* Makes the record visible to readers. */
void log_commit(void);

void log_plant_marker(void);

/* Ends the log for good. Readers trust no address from then on. */
void log_stop(int error);

/* Tells the user, in one sentence, what is missing and why. */
void log_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
