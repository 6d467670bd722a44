/*
 * Writes a perf.data that perf can read. Until it is finished, the file reads like one whose
 * recorder was killed. After a failure to write, nothing more is written.
 */
#pragma once

#include "perfdata/perfdata.h"

/* What follows the events. */
struct writer_ending {
    char **command_line;
    GHashTable *build_ids; /* from a path to its struct build_id, whose size may be 0 */
    struct bytes own_symbols;
};

struct writer;

/*
 * Takes ownership of `fd`, an empty file. `path` is for messages; it and the sources must outlive
 * the writer. Whatever the attrs say of the layout of records is replaced.
 */
struct writer *writer_new(int fd, const char *path, const struct event_source *sources,
                          size_t source_count);
void writer_free(struct writer *writer);

/* A sample has at most ENCODED_CHAIN_LIMIT entries in its chains. */
void writer_add(struct writer *writer, const struct event *event);

/* Writes what has been added. No later event may be older than those of the round before. */
bool writer_end_round(struct writer *writer, GError **error);

bool writer_finish(struct writer *writer, const struct writer_ending *ending, GError **error);
