/* Leads a profile's functions and frames back to the files that the user wrote. */
#pragma once

#include "profile/load.h"

/*
 * Applies source maps, gives functions their source, and keeps the files, each as `options` ask.
 * Functions and frames keep their numbers, but can no longer be interned or found.
 */
void profile_apply_sources(struct profile *profile, const struct load_options *options);
