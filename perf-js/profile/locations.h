/* Brings what an engine says of JavaScript into the profile. */
#pragma once

#include "profile/profile.h"

/* The profile's number for the function, or NO_FUNCTION if it has no frame of it. */
uint32_t profile_find_js_function(const struct profile *profile,
                                  const struct js_function *function);

/* Takes js_locations, innermost first, and appends their frames' numbers, outermost first. */
void profile_intern_locations(struct profile *profile, const GArray *locations, enum tier tier,
                              GArray *frames);

/* Gives each function whose bytecode is known its listing. The machine must still exist. */
void profile_add_listings(struct profile *profile);
