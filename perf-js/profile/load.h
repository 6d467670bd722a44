/* Makes a profile from a perf.data and the logs that belong to it. */
#pragma once

#include "profile/filter.h"
#include "profile/profile.h"

struct load_options {
    const char *path;    /* "-" is standard input */
    const char *jit_dir; /* may be NULL */
    struct filter filter;
    bool wants_details; /* listings, and the history of compilations */
};

struct profile *profile_load(const struct load_options *options, GError **error);
