/* A recording on disk: FILE and FILE.jit, and the one before it as FILE.old and FILE.old.jit. */
#pragma once

#include "base/error.h"
#include "code/log_search.h"

struct recording_files {
    const char *path;
    int fd;
    bool has_moved_earlier;
    char *oldest_folder; /* holds the former FILE.old until the new recording is kept; or NULL */
};

/* Moves an earlier recording aside, and creates the file and the folder for this user alone. */
bool recording_files_create(struct recording_files *files, const char *path, GError **error);

/* One of these two must follow. The first drops the former FILE.old for good. */
void recording_files_keep(struct recording_files *files);

/* Removes a recording that never began, and puts the earlier ones back. It leaves `fd` open. */
void recording_files_undo(struct recording_files *files);
