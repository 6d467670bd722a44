/* Builds the table of where one piece of machine code came from, and logs it. */
#pragma once

#include "agent/buffer.h"
#include "format/jsc_listing.h"

/* It starts zeroed. */
struct origins {
    uint64_t code_block;      /* the one with the function's bytecode */
    uint64_t start;           /* of the machine code; 0 until its first address has been added */
    uint64_t end;             /* of what has been added */
    struct jsc_origin origin; /* of the code that is added next */
    uint32_t inlining;        /* the innermost that has been entered */
    struct buffer positions;
    struct buffer inlinings;
};

void origins_begin(struct origins *origins);

/* Gives the current origin to some code. Addresses must rise; those that do not are ignored. */
void origins_add(struct origins *origins, uint64_t start, uint64_t end);

/* Enters a function that was inlined at `offset` in the current one. */
void origins_enter(struct origins *origins, uint64_t code_block, int32_t offset);
void origins_leave(struct origins *origins);

/* Logs the table. The origin of any code after the last address is unknown. */
void origins_log(struct origins *origins);

void origins_free(struct origins *origins);
