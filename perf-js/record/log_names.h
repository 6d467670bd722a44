/* Tells what in a recording's log folder is ours. Nothing else there is ever moved or removed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether a path within the folder is one that the agent would write. */
bool is_agent_file(const char *relative_path);

/* The same, or one that the recorder would. */
bool is_own_file(const char *name);

/* Spools are named so, and so are the folders of engines' own jitdumps. */
bool is_log_id(const char *name);

/* NULL for a link: what it leads to is not ours. */
GDir *open_real_folder(const char *path);
