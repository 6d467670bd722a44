/* The tables of expected counts in $PERFJS_CORPUS. */
#pragma once

#include <stdint.h>

/*
 * Calls `check` with the path and the count in each row of the table called `name`. Skips the
 * running test if there is no corpus, and fails it if the table is missing or empty.
 */
void corpus_check_rows(const char *name, void (*check)(const char *path, uint64_t count));
