/* Reads what the FTL prints about one compilation: first its graph, and later its code. */
#pragma once

#include "jsc/diagnostics_origins.h"
#include "jsc/diagnostics_piece.h"

#define FTL_AIR_PREFIX "Air "

enum ftl_part {
    FTL_GRAPH,
    FTL_COMPILING, /* it may be cancelled, and then no code follows */
    FTL_CODE,
    FTL_DONE,
};

/* What the numbers that come next are about. */
enum ftl_subject {
    SUBJECT_NONE,
    SUBJECT_HEADER,
    SUBJECT_ALTERNATIVE, /* the header's second pointer */
    SUBJECT_NODE,
    SUBJECT_INLINING,
    SUBJECT_VALUE,
};

struct ftl_dump {
    enum ftl_part part;
    enum ftl_subject subject;
    bool starts_line;
    bool starts_field;   /* the last piece was a comma, an opening parenthesis or a line's prefix */
    bool expects_number; /* of a bytecode in the graph, or of a node in the code */
    uint32_t node;
    uint64_t inlined_block;
    struct buffer nodes; /* struct jsc_origin, by a node's number */
};

/* Returns false, and changes nothing, unless the piece is the first about a compilation. */
bool ftl_begin(struct ftl_dump *dump, struct origins *origins, const struct piece *piece);

/* Takes any piece, until the part is FTL_DONE. */
void ftl_read(struct ftl_dump *dump, struct origins *origins, struct piece *piece);
