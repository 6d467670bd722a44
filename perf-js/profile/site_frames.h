/* The profile's frames for each site, worked out when it is first seen. */
#pragma once

#include "profile/profile.h"
#include "unwind/site.h"

enum sighting {
    SIGHTED_ENGINE = 1 << 0,   /* a sign that JavaScript was running */
    SIGHTED_FUNCTION = 1 << 1, /* a function with a name */
};

/* Outermost first: more than one where functions were inlined. */
struct frame_list {
    const uint32_t *frames;
    uint32_t count;
    unsigned sightings;
};

struct site_frames;

struct site_frames *site_frames_new(struct profile *profile);
void site_frames_free(struct site_frames *table);

/* The list is valid until the next call. */
struct frame_list site_frames_find(struct site_frames *table, struct site *site, bool is_innermost);
