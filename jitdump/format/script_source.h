/* A script's text as an engine holds it, its fingerprint, and the spool that takes copies of it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/*
 * DIR/spool/ID holds the text of one process image's scripts, each at the offset that its record in
 * the side log gives. The agent creates it only while the recorder holds an flock() on DIR/spool.
 */
#define SPOOL_FOLDER "spool"

#define FINGERPRINT_UNITS 4096U

struct script_source {
    const void *units;
    size_t length;
    size_t unit_size; /* 1 for Latin-1, 2 for UTF-16 */
};

static inline uint16_t script_source_unit(struct script_source source, size_t index)
{
    return source.unit_size == 1 ? ((const uint8_t *)source.units)[index]
                                 : ((const uint16_t *)source.units)[index];
}

/* FNV-1a over evenly spaced units, and so over all units of a short text. */
static inline uint64_t script_source_fingerprint(struct script_source source)
{
    const uint64_t fnv_prime = UINT64_C(0x100000001b3);
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    size_t step = source.length / FINGERPRINT_UNITS + 1;

    for (size_t i = 0; i < source.length; i += step)
        hash = (hash ^ script_source_unit(source, i)) * fnv_prime;
    return hash;
}
