/* The copies of scripts, source maps and original files that stay with a recording. */
#pragma once

#include "base/error.h"
#include "code/code.h"

/* Their names in FILE.jit: the prefix with a SHA-256, and an empty file that is written last. */
#define KEPT_FILE_PREFIX "source-"
#define KEPT_FILES_MARK "sources-kept"

struct kept_files;

/* `recording_folder` is FILE.jit, and may be NULL. Only with `is_keeping` is anything written. */
struct kept_files *kept_files_open(const char *recording_folder, bool is_keeping,
                                   struct warnings *warnings);
void kept_files_close(struct kept_files *kept);

/* Files were kept when the recording was made, so what is on disk now must not be used. */
bool kept_files_are_final(const struct kept_files *kept);

/*
 * A file is known by the script that led to it, which may be NULL, and by its url. The script's own
 * text has the url OWN_TEXT_URL.
 */
#define OWN_TEXT_URL ""

/* NULL if it was not kept. Use g_bytes_unref. */
GBytes *kept_files_read(struct kept_files *kept, const struct script *script, const char *url);

/* Does nothing unless it was opened for keeping. */
void kept_files_write(struct kept_files *kept, const struct script *script, const char *url,
                      GBytes *content);
