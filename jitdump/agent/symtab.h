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

    /* For a function, as an array of bytes: it starts at most `distance` from the code at `near`.
     */
    const void *near;
    size_t distance;
};

/*
 * Answers all queries in one pass over the binary that holds `address`. Results must start empty.
 * The queries are either all for arrays, or all for functions near one place.
 * Returns false if the binary is stripped or unreadable; exported arrays may still have been found.
 */
bool symtab_find(const void *address, const struct symtab_query *queries, size_t count);

/* Whether a loaded binary has `address` in an executable segment. */
bool symtab_is_executable(const void *address);

/* Returns the address of a symbol that any loaded binary exports, or NULL. */
void *symtab_find_export(const char *name);
