/* Makes a profile from a .cpuprofile, in today's form or Chrome's older one. */
#pragma once

#include "profile/import_input.h"
#include "profile/load.h"

bool profile_import(struct profile *profile, const struct load_options *options, GError **error);
