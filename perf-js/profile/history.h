/* Gathers what engines did during a recording: compilations, deoptimisations and collections. */
#pragma once

#include "code/image.h"
#include "profile/filter.h"
#include "profile/profile.h"

struct history;

/* Compilations are many, so they are kept only if they are wanted. */
struct history *history_new(bool keeps_compilations);
void history_free(struct history *history);

/* A change_observer, whose context is the history. */
void history_observe(void *context, const struct image *image, const struct change *change,
                     uint64_t time);

/*
 * Adds what the filter accepts to the profile, whose threads must be final. Compilations are added
 * only for the functions that it has.
 */
void history_add_to_profile(const struct history *history, struct profile *profile,
                            const struct filter *filter, struct time_window window);
