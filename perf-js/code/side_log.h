/* Reads the agent's side log, with the machine code from the jitdump that belongs to it. */
#pragma once

#include "code/feed.h"

struct side_log;

/*
 * With `follow`, the agent may still be writing. The agent's notes, and damage that leaves part of
 * the log usable, are added to `warnings` as they are read.
 */
struct side_log *side_log_open(const char *path, bool follow, struct warnings *warnings,
                               GError **error);

/* Freeing the feed frees the log. */
struct feed *side_log_feed(struct side_log *log);

const struct side_log_header *side_log_header(const struct side_log *log);

/* Its fields are filled in as the log is read, before the first code. */
const struct runtime *side_log_runtime(const struct side_log *log);
