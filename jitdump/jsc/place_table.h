/*
 * From a function's name or a script's url to its place. Entries stay, so a name never seems unique
 * twice. The table has a fixed size, and needs the log's lock.
 */
#pragma once

#include <stdint.h>

#include "agent/span.h"

/* Each part is 0 if it is unknown. */
struct place {
    uint32_t script;
    uint32_t line;
    uint32_t column;
};

enum place_kind {
    PLACE_OF_FUNCTION,
    PLACE_OF_SCRIPT,
};

/* Returns NULL if the name has not been added. */
struct place *place_table_find(enum place_kind kind, struct span name);

/* Returns a zeroed place for a new name, or NULL if the name is empty or there is no room. */
struct place *place_table_add(enum place_kind kind, struct span name);
