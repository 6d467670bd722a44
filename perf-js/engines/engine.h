/* What the rest of perf-js needs to know about a JavaScript engine. All strings are interned. */
#pragma once

#include "base/thread_state.h"
#include "code/image.h"
#include "engines/tier.h"

/* How a piece of code takes part in a stack. */
enum code_role {
    ROLE_NATIVE,      /* compiled C, C++ or Rust, with call-frame information */
    ROLE_FUNCTION,    /* the machine code or bytecode of one of the program's functions */
    ROLE_TRAMPOLINE,  /* makes or runs an interpreted frame; it may be one function's own copy */
    ROLE_HANDLER,     /* runs one kind of bytecode for an interpreted frame */
    ROLE_STUB,        /* other generated code: builtins, regular expressions, wrappers */
    ROLE_NATIVE_CALL, /* a stub that only ever calls native code */
};

/* What the engine is doing while this code is on the stack. */
enum activity {
    ACTIVITY_NONE,
    ACTIVITY_GC,
    ACTIVITY_COMPILER,
    ACTIVITY_PARSER,
    ACTIVITY_HOST, /* if JavaScript called it */
};

/* What time in a helper says about the JavaScript that called it. */
enum trait {
    TRAIT_NONE,
    TRAIT_MEGAMORPHIC,
    TRAIT_DICTIONARY,
    TRAIT_PROPERTY_CACHE, /* optimised code uses it only for an access that it cannot specialise */
    TRAIT_REGEXP,
};

struct js_function {
    const char *name; /* "" if it is anonymous */
    const char *url;
    struct source_position position;
    uint64_t script_key;         /* tells apart scripts that have one url */
    bool is_runtime;             /* it is part of the runtime, and not of the program */
    const struct script *script; /* may be NULL */
    struct code *bytecode;       /* may be NULL */
};

#define NO_BYTECODE (-1)

/* Why a location has no bytecode. */
#define REMARK_ENTRY "(entry)"
#define REMARK_UNKNOWN "(position unknown)"
#define REMARK_LINE_ONLY "(line only)"
#define REMARK_NO_TABLE "(no position table)"

/* One JavaScript frame. */
struct js_location {
    const struct js_function *function;
    struct source_position position;
    int32_t offset; /* the bytecode lies from here to end_offset inclusive; or NO_BYTECODE */
    int32_t end_offset;
    const char *opcode; /* with NO_BYTECODE, a remark in parentheses; NULL if there is none */
};

struct code_info {
    const struct engine *engine; /* NULL if no engine knows the code */
    enum code_role role;
    enum tier tier;
    enum activity activity;
    enum trait trait;
    const char *name; /* for code that has no function; NULL if it has no name either */
    bool has_function;
    struct js_function function;
    const char *remark; /* the location's opcode, where the code has no bytecode */
    const char *opcode; /* the one that a handler runs */

    /* It runs in the frame of the code that called it, which its instructions do not show. */
    bool borrows_frame;

    /* It has a frame except while it enters or returns, though it jumps to other code. */
    bool keeps_frame;

    /* Its first instruction serves as a return address, in a frame that the engine made up. */
    bool is_continuation;

    bool is_engine;        /* native code of the engine itself, and not of the runtime around it */
    bool calls_javascript; /* native code that shows that an engine is running */

    void *tables; /* decoded by the engine on first use */
    GDestroyNotify free_tables;
};

/* All that a sample shows of one interpreted frame. */
struct interpreted_frame {
    struct image *image;
    const struct thread_state *state;
    uint64_t frame_pointer;  /* 0 if the stack's bytes were not recorded */
    struct code *trampoline; /* NULL if the chain skipped it */
    struct code *handler;    /* the one that it is in or has called out from, or NULL */
    bool is_innermost;       /* the handler or trampoline was sampled, so the registers are its */
};

#define BYTECODE_ADDRESS_UNKNOWN UINT64_C(0)
#define BYTECODE_ADDRESS_NO_FRAME UINT64_MAX /* the trampoline has made no such frame */

struct engine {
    /* Fills in `info` if the code is this engine's. `name` is demangled. */
    bool (*describe)(struct code *code, struct bytes name, struct code_info *info);

    /* Appends the js_location of each frame at `offset`, innermost first. It has a function. */
    void (*locate)(struct code *code, int64_t offset, GArray *locations);

    /* The same for where a deoptimisation happened. May be NULL. */
    void (*locate_deopt)(struct code *code, uint64_t position, GArray *locations);

    /* Appends a js_location for each instruction of a function's bytecode. */
    void (*list_bytecode)(struct code *bytecode, GArray *locations);

    /* The address of the bytecode that the frame is running, or one of the values above. */
    uint64_t (*find_bytecode)(const struct interpreted_frame *frame);

    /* An address in the code whose frame `borrower` is running in, or 0. May be NULL. */
    uint64_t (*find_frame_owner)(const struct interpreted_frame *frame, struct code *borrower);
};

/* Whether a script is one of a runtime's own modules. */
bool url_is_of_runtime(const char *url);

/* Asks each engine about the code, once. The result lives as long as the code. */
struct code_info *code_info(struct code *code);
