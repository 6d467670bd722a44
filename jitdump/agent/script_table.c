#include "agent/script_table.h"

#include <stddef.h>
#include <string.h>

#define SET_COUNT 1024U
#define WAYS 4U
#define ISOLATE_STRIDE 397U /* keeps the first scripts of different isolates in different sets */

/* A long script is costly to log again, so a stream of small evals must not push it out. */
#define LONG_SCRIPT_LINES 256U

struct entry {
    struct script_key key;
    uint32_t id;
};

/* Each set has its most recently used entry first. */
static struct entry short_scripts[SET_COUNT][WAYS];
static struct entry long_scripts[SET_COUNT][WAYS];

uint32_t *script_table_slot(struct script_key key)
{
    size_t index = (key.engine_id + key.isolate * ISOLATE_STRIDE) % SET_COUNT;
    struct entry *set =
        key.line_count < LONG_SCRIPT_LINES ? short_scripts[index] : long_scripts[index];

    size_t way = 0;
    while (way < WAYS && memcmp(&set[way].key, &key, sizeof key) != 0)
        way++;

    struct entry entry = way < WAYS ? set[way] : (struct entry){.key = key};
    memmove(set + 1, set, (way < WAYS ? way : WAYS - 1) * sizeof *set);
    set[0] = entry;
    return &set[0].id;
}
