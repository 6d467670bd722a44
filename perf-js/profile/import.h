/* Makes a profile from a .cpuprofile, in today's form or Chrome's older one. */
#pragma once

#include "profile/load.h"

/* Whether the path is a regular file that starts as JSON does. */
bool path_looks_like_cpuprofile(const char *path);

bool profile_import(struct profile *profile, const struct load_options *options, GError **error);
