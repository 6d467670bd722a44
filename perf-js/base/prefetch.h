/* For memory that is out of the cache, and will be read in an order that the CPU cannot foresee. */
#pragma once

#include "base/reader.h"
#include "base/x86_64.h"

static inline void prefetch_bytes(struct bytes bytes)
{
    for (size_t offset = 0; offset < bytes.size; offset += CACHE_LINE_SIZE)
        __builtin_prefetch(bytes.data + offset);
}
