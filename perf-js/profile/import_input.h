/* Recognises and reads a .cpuprofile. The path "-" is standard input. */
#pragma once

#include "base/error.h"

/* Whether it is a regular file or standard input, and starts as JSON does. Nothing is consumed. */
bool path_looks_like_cpuprofile(const char *path);

/* Appends all of it to `text`. Errors call it `name`. */
bool import_read_text(const char *path, const char *name, GByteArray *text, GError **error);
