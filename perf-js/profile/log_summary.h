/* What a side log tells without any samples: compilations and collections. */
#pragma once

#include "base/error.h"
#include "engines/tier.h"

#include <stdint.h>

struct collection_sum {
    uint64_t count;
    uint64_t total_ns;
    uint64_t longest_ns;
};

struct log_summary {
    uint32_t pid;
    const char *engine; /* interned, with its version */
    uint64_t duration_ns;
    uint32_t isolates;
    uint64_t compilations[TIER_COUNT];
    uint64_t code_bytes[TIER_COUNT];
    struct collection_sum minor;
    struct collection_sum major;
};

bool log_summary_read(const char *path, struct log_summary *summary, struct warnings *warnings,
                      GError **error);
