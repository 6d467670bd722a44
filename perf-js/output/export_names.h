/* Names for tools that tell functions apart by name alone. */
#pragma once

#include "profile/profile.h"

/* By function: a printable name, with its place if it is anonymous or has a namesake. */
GPtrArray *export_names(const struct profile *profile);

/* The file's printable path, or else the url. Use g_free. */
char *export_path(const char *url);
