/* Finds the logs that belong to a recording. */
#pragma once

#include "code/side_log.h"

/* Added to the path of a recording, it names the folder with the logs that belong to it. */
#define LOG_FOLDER_SUFFIX ".jit"

/* Where to look before the place that the recording names. Each may be NULL. */
struct log_search {
    const char *user_folder;      /* --jit-dir */
    const char *recording_folder; /* FILE.jit */
    bool follow;                  /* the logs are still being written */
    bool clock_is_monotonic;      /* the recording's times are CLOCK_MONOTONIC */
};

/* A clock marker, as format/side_log.h describes it. */
struct marker {
    uint64_t log_id;
    uint64_t time; /* modulo 2^50 */
    struct bytes folder;
};

/* Tells whether a mapping is a marker. The result points into `path`. */
bool marker_parse(const char *path, uint64_t file_offset, struct marker *marker);

/* The file offset of a marker that shows this time. */
uint64_t marker_offset(uint64_t time);

/* The files called `name` in the places to search, best first. Use g_strfreev. */
char **log_search_paths(const struct log_search *search, const char *recorded_folder,
                        const char *name, uint32_t pid);

/* Opens the log that carries the marker's id, or warns and gives NULL. */
struct side_log *log_search_open(const struct log_search *search, const struct marker *marker,
                                 uint32_t pid, struct warnings *warnings);

/* Where the agent writes in this environment. Use g_free. */
char *agent_log_folder(void);

/* The path of the side log in `folder` that was written last, or NULL. Use g_free. */
char *newest_log_path(const char *folder);
