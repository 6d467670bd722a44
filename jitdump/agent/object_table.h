/*
 * From the address of bytecode or machine code to its id in the log. The table has a fixed size
 * and forgets an object when another needs its slot. Engines do not announce deaths, so an entry
 * may be a dead object's: compare fingerprints. Every function needs the log's lock.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct known_object {
    uint64_t address : 62;
    bool is_machine_code : 1;
    bool has_name : 1;
    uint32_t id;
    uint32_t fingerprint; /* machine code: its size. Bytecode: chosen by the engine */
};

/* Returns the entry, which is valid until the table next changes, or NULL. */
struct known_object *object_table_find(uint64_t address);

void object_table_put(struct known_object object);

/* Returns the entry at its new address. If there is none, forgets what was at that address. */
const struct known_object *object_table_move(uint64_t from, uint64_t to);
