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
const char *side_log_path(const struct side_log *log);

/* Sets `time` to that of the first marker with these low bits, if the log has one. */
void side_log_find_marker(struct side_log *log, uint64_t low_bits, uint64_t *time);

/*
 * Uses up the feed, and gives the file as far as its last whole record. `dump_name` is set to the
 * path of its jitdump within its folder, or to NULL if there is none to read.
 */
struct bytes side_log_read_to_end(struct side_log *log, const char **dump_name);

/* Its fields are filled in as the log is read, before the first code. */
const struct runtime *side_log_runtime(const struct side_log *log);
