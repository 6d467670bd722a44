/* Keeps track of the process images that had samples, to say which engines ran and what is missing.
 */
#pragma once

#include "profile/stack_builder.h"

struct sampled_images;

struct sampled_images *sampled_images_new(void);
void sampled_images_free(struct sampled_images *images);

/* Takes note of a sample, with what its stack showed, and gives the thread its isolate. */
void sampled_images_note(struct sampled_images *images, const struct image *image,
                         struct thread *thread, unsigned sightings);

/* At the end: sets the profile's engine and `has_deopts`, and warns of what has no names. */
void sampled_images_describe(const struct sampled_images *images, struct profile *profile);
