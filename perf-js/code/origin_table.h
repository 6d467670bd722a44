/* Keeps each SIDE_ORIGINS record of one log until the code that it is about has been read. */
#pragma once

#include "code/code.h"

struct origin_table *origin_table_new(void);
void origin_table_free(struct origin_table *table);

/* The code must outlive the table. */
void origin_table_add_bytecode(struct origin_table *table, uint64_t address, struct code *bytecode);

void origin_table_add(struct origin_table *table, const struct side_origins *record,
                      struct bytes positions, struct bytes inlinings);

/* Gives the code its bytecode, positions and inlinings, if any are waiting at its address. */
void origin_table_complete(struct origin_table *table, uint64_t address, struct code *code);
