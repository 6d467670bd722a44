/* Finds what an engine wrote about its own code: a jitdump, or else a perf map. */
#pragma once

#include "code/image.h"

/* Whether a mapping is how an engine announces its jitdump. */
bool path_is_jitdump(const char *path);

/* Whether it is one of the files that `perf inject --jit` makes from a jitdump. */
bool path_is_injected_code(const char *path);

struct jitdump_mapping {
    uint64_t time; /* on the recording's clock; 0 if it is older than the recording */
    char path[];
};

/* Free it with g_free(). */
struct jitdump_mapping *jitdump_mapping_new(const char *path, uint64_t time);

/* These give the image a feed if they find the file. Only a missing jitdump is worth a warning. */
void foreign_add_jitdump(struct image *image, const struct jitdump_mapping *mapping,
                         const struct log_search *search, struct warnings *warnings);
void foreign_add_perf_map(struct image *image, const struct log_search *search);
