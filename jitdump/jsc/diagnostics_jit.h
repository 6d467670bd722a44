/* Reads the disassembly of Baseline, DFG and FTL code on one thread, and logs its origins. */
#pragma once

#include "jsc/diagnostics_ftl.h"

enum disassembly_state {
    DISASSEMBLY_NONE,
    DISASSEMBLY_BASELINE_HEADER,
    DISASSEMBLY_BASELINE,
    DISASSEMBLY_DFG,
    DISASSEMBLY_FTL,
    DISASSEMBLY_TAIL, /* what follows the last code that has an origin, or an aside */
};

/* It starts zeroed. */
struct disassembly {
    enum disassembly_state state;
    bool is_inside_line; /* of the tail */
    struct origins origins;
    struct ftl_dump ftl;
};

/* Returns false if the piece is not part of a disassembly. */
bool disassembly_read(struct disassembly *disassembly, struct piece *piece);

void disassembly_free(struct disassembly *disassembly);
