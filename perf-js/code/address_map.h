/* What is at each address of a process at one moment: a binary, or code from an engine. */
#pragma once

#include "code/binary.h"
#include "code/feed.h"
#include "perfdata/event.h"

struct address_map;

/* Starts empty, or with the mappings of `parent` if that is not NULL. */
struct address_map *address_map_new(const struct address_map *parent);
void address_map_free(struct address_map *map);

/* `binary` is NULL for memory that holds none. */
void address_map_add_mapping(struct address_map *map, const struct mapping_event *mapping,
                             struct binary *binary);

/* With `is_old`, the change is from before the recording. */
void address_map_add_code(struct address_map *map, const struct change *change, bool is_old);
void address_map_move_code(struct address_map *map, const struct change *change, bool is_old);
void address_map_forget_code(struct address_map *map);

/* Without times, nothing that code is about to overwrite can be told from what overwrote it. */
void address_map_note_ambiguity(struct address_map *map, uint64_t start, uint64_t size,
                                struct bytes name);

/* Whether an address was looked up that had several owners, with no time to choose by. */
bool address_map_met_ambiguity(const struct address_map *map);

/* Whether the address was ever mapped as executable. */
bool address_map_is_executable(const struct address_map *map, uint64_t address);

/* The code at `address`, or NULL, and the offset in it, which can be negative for bytecode. */
struct code *address_map_find_code(struct address_map *map, uint64_t address, int64_t *offset);

/* The engine's own code there, or NULL, for a caller that does not cache it. */
struct code *address_map_generated_code(const struct address_map *map, uint64_t address);

/* Where `code` starts now, or 0 if it is gone. */
uint64_t address_map_code_address(const struct address_map *map, const struct code *code);

/* It changes whenever a result of address_map_find_code(), other than NULL, may have changed. */
uint32_t address_map_epoch(const struct address_map *map);

/* The same for one address, for which it changes far less often. No two maps share an epoch. */
uint32_t address_map_epoch_at(const struct address_map *map, uint64_t address);
