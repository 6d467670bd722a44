/* Finds symbols in a loaded binary, exported or not, through the symbol table in its file. */
#pragma once

#include <stddef.h>

#include "agent/span.h"

#define SYMTAB_MAX_SPELLINGS 2

/* An array to look for. Its size spares reading the names of nearly all other symbols. */
struct symtab_query {
    const char *names[SYMTAB_MAX_SPELLINGS]; /* compilers and versions differ */
    size_t element_size;
    size_t min_count;
    size_t max_count;
    struct span *result; /* readable memory; left alone if the array is not found */

    /* A function is an array of bytes that starts at most `distance` from `near`. */
    const void *near;
    size_t distance;
};

/*
 * Answers all queries in one pass over the binary that holds `address`. Results must start empty.
 * The queries are either all for arrays, or all for functions near one place.
 * Returns false if the binary is stripped or unreadable; exported arrays may still have been found.
 */
bool symtab_find(const void *address, const struct symtab_query *queries, size_t count);
