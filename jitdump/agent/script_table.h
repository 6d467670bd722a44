/*
 * From a script to its id in the log. The table has a fixed size and forgets the scripts that were
 * used least recently. It needs the log's lock.
 */
#pragma once

#include <stdint.h>

struct script_key {
    uint32_t isolate;
    uint32_t engine_id;
    uint32_t line_count; /* so a script that has gained its line ends counts as a new one */
};

/* Returns where the script's id is kept, until the next call. If that holds 0, store the id. */
uint32_t *script_table_slot(struct script_key key);
