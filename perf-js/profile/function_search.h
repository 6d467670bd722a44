/* Finds the sampled JavaScript functions that a user's words name. */
#pragma once

#include "profile/summary.h"

/*
 * The summary's function_rows for NAME, FILE:LINE[:COLUMN] or NAME@FILE[:LINE[:COLUMN]], hottest
 * first. FILE is any ending of the path, and LINE any line of the function.
 */
GPtrArray *functions_matching(const struct profile *profile, const struct summary *summary,
                              const char *query);

/* The function_rows whose name or file resembles the query's, hottest first. */
GPtrArray *functions_resembling(const struct summary *summary, const char *query);
