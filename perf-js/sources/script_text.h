/* The text of a script as the engine compiled it. */
#pragma once

#include "sources/kept_files.h"

/*
 * The script's text in UTF-8, from a kept copy or from the file on disk, but only if it is what
 * really ran. It begins with a BOM only if the engine saw one. NULL if there is no such text.
 * Use g_bytes_unref.
 */
GBytes *script_text(const struct script *script, struct kept_files *kept,
                    struct warnings *warnings);
