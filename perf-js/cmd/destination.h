/* Sends a profile, in a format, to standard output, a file or a folder. */
#pragma once

#include "output/format.h"

/* `path` is NULL or "-" for standard output. A one-thread format also takes a folder. */
bool write_profile_to(const char *path, const struct format *format, const struct profile *profile,
                      struct output_options options, GError **error);

/* Refuses an output path that is the input itself. */
bool check_output_spares_input(const char *output, const char *input, GError **error);
