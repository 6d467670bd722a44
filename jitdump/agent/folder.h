/* The folder that holds the logs. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#define FOLDER_MODE S_IRWXU

/*
 * Opens the folder `named`, or the default one if that is NULL, and creates it if it is missing.
 * Returns a descriptor for openat(), which the caller closes, or -1. `path` gets the folder's
 * absolute path, or on failure the path that was tried.
 */
int folder_open(const char *named, char path[PATH_MAX]);

/* $TMPDIR, or else /tmp. */
const char *folder_for_temporary_files(void);
