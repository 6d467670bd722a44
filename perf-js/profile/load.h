/* Makes a profile from a perf.data and the logs that belong to it, or from a .cpuprofile. */
#pragma once

#include "profile/filter.h"
#include "profile/profile.h"

struct load_options {
    const char *path;    /* "-" is standard input */
    const char *jit_dir; /* may be NULL */
    struct filter filter;
    bool wants_details; /* listings, sources, and the history of compilations */
    bool wants_registers;
    bool shows_progress; /* if standard error is a terminal */
    bool keeps_sources;  /* copies the sampled scripts and their maps into FILE.jit */
    bool ignores_source_maps;
};

struct profile *profile_load(const struct load_options *options, GError **error);
