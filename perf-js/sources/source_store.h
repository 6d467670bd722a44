/*
 * The one place that gets scripts, source maps and original files. It prefers what was kept with
 * the recording, reads only regular local files, and when asked to, keeps all that it hands out.
 */
#pragma once

#include "base/error.h"
#include "code/code.h"

struct source_store;

/* `recording_folder` may be NULL. */
struct source_store *source_store_new(const char *recording_folder, bool keeps_sources,
                                      struct warnings *warnings);
void source_store_free(struct source_store *store);

/* A quick test that spares checking a large file against the log. False if it cannot tell. */
bool source_store_rules_out_map(struct source_store *store, const char *url);

/* These give NULL if there is no such text. Use g_bytes_unref. `script` may be NULL. */

/* The text that ran. Without a script, it is that of the file at `url`. */
GBytes *source_store_generated(struct source_store *store, const struct script *script,
                               const char *url);

/* A map or an original file that the script leads to. */
GBytes *source_store_file(struct source_store *store, const struct script *script, const char *url);
