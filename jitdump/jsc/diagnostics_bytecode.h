/* Reads the listings of dumpGeneratedBytecodes on one thread, and logs each CodeBlock. */
#pragma once

#include "jsc/diagnostics_piece.h"

enum listing_state {
    LISTING_NONE,
    LISTING_NAME,   /* a piece that may be a function's name has been seen */
    LISTING_HEADER, /* and ":[" after it */
    LISTING_BODY,
};

/* It starts zeroed. */
struct listing {
    enum listing_state state;
    struct buffer header; /* as printed. It is not known to be a listing's before LISTING_BODY. */
    size_t name_size;
    uint64_t code_block;
    uint64_t executable;
    uint32_t size;
    bool is_new; /* the CodeBlock has no tier yet, unlike those that other options list */

    struct buffer name;
    struct buffer bytes;
    struct buffer opcode_names;
    const char *opcodes[UINT8_MAX];
    size_t opcode_count;
};

/* Takes the piece for the start of a header, if it can be that. The state is LISTING_NONE. */
bool listing_begin(struct listing *listing, struct piece *piece, bool starts_line);

/*
 * Returns false if the piece shows that this is no listing. Then the state is LISTING_NONE, and
 * `header` has the pieces before this one.
 */
bool listing_continue(struct listing *listing, struct piece *piece);

void listing_free(struct listing *listing);
