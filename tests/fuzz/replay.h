/* Asks about generated code all that a report would. */
#pragma once

#include "code/image.h"

/* Describes the code, and locates offsets all over it. */
void replay_locate(struct code *code);

/* The addresses at which a feed puts code, as uint64_t. Locates that code, and frees the feed. */
GArray *replay_feed(struct feed *feed);

/* Looks at and around each address. */
void replay_find(struct image *image, const GArray *addresses);

/* A feed that adds these codes at their `latest_address`. It takes the array, which owns them. */
struct feed *replay_feed_of(GPtrArray *codes);
