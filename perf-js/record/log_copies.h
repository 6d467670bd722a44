/* Copies the logs of processes that were started elsewhere into a recording's folder. */
#pragma once

#include "base/error.h"
#include "perfdata/event.h"

struct log_copies;

/* `user_folder` is searched first. It may be NULL, and must outlive the result. */
struct log_copies *log_copies_new(const char *user_folder);
void log_copies_free(struct log_copies *copies);

/* Takes note of the log that a clock marker names. Other events are ignored. */
void log_copies_see(struct log_copies *copies, const struct event *event);

/* Copies each log and its jitdump as far as its last whole record. */
bool log_copies_write(struct log_copies *copies, const char *folder, GError **error);
