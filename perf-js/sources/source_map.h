/* A source map (ECMA-426), plain or indexed. */
#pragma once

#include "sources/mappings.h"

struct map_source {
    char *reference; /* with the sourceRoot; NULL if the map gives none */
    GBytes *content; /* or NULL */

    /* All of its segments lie from the first up to the end, maybe among others. */
    uint32_t first_segment;
    uint32_t end_segment;
};

struct source_map {
    GArray *sources;      /* of struct map_source */
    GPtrArray *names;     /* of const char *, which may be NULL or invalid UTF-8 */
    GArray *segments;     /* of struct segment, in generated order */
    const char *debug_id; /* or NULL */
    struct json_object *json;
};

/* The error continues a sentence about the map: "it is ...". */
struct source_map *source_map_parse(struct bytes text, GError **error);
void source_map_free(struct source_map *map);

/* Whether the segments begin at tokens of this generated text, as they do unless it has changed. */
bool source_map_fits_generated(const struct source_map *map, const struct text_index *text);

/* The same for one of the original files. */
bool source_map_fits_original(const struct source_map *map, int32_t source,
                              const struct text_index *text);
