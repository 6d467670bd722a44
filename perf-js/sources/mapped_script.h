/* One script with its source map, if it has a good one, and the original files behind that. */
#pragma once

#include "sources/source_store.h"

/* A place in an original file. */
struct original_position {
    const char *url; /* interned; NULL if the code has no original */
    struct source_position position;
    int32_t source; /* the file's number in the map */
};

struct mapped_script;

/* `script` may be NULL. It has no map until mapped_script_load_map() finds one. */
struct mapped_script *mapped_script_new(struct source_store *store, const struct script *script,
                                        const char *url, struct warnings *warnings);
void mapped_script_free(struct mapped_script *mapped);

/* Warns if the script names a map that is missing, broken or stale. */
void mapped_script_load_map(struct mapped_script *mapped);

/* `position` is as the engine counts it, with the offsets that the script was compiled with. */
struct original_position mapped_script_find(struct mapped_script *mapped,
                                            struct source_position position);

/* The original name of the function at `position`, or else `name`. Both are interned. */
const char *mapped_script_name(struct mapped_script *mapped, struct source_position position,
                               const char *name);

/* The text of that original file, or the generated text if it has no url. Borrowed; may be NULL. */
GBytes *mapped_script_text(struct mapped_script *mapped, struct original_position original);
