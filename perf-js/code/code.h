/*
 * A piece of code that an address can point into: a function of a binary, or machine code or
 * bytecode from an engine. Where it is changes with time, and is for an image to say.
 * All of it, with its bytes, lives as long as the machine that it was found through.
 */
#pragma once

#include "base/reader.h"
#include "format/side_log.h"
#include "symbols/module.h"

/*
 * An interpreted frame is the address of the bytecode that it is running. So that such a frame can
 * also be at no particular bytecode, the two addresses before the first belong to it too.
 */
#define BYTECODE_OFFSET_ENTRY (-1)
#define BYTECODE_OFFSET_UNKNOWN (-2)

/* What the agent found out about the engine in one process. */
struct runtime {
    uint64_t log_id;
    const char *name;
    const char *version;
    uint32_t bytecode_header_size;
    const char *opcode_names; /* interned; each ends in a newline */
    struct bytes opcode_sizes;
    bool lacks_deopts;
    bool has_origins; /* its log has a SIDE_ORIGINS record */
};

struct script {
    const char *name; /* interned */
    uint32_t isolate;
    uint32_t engine_id;
    int32_t line_offset;
    int32_t column_offset;
    struct bytes line_ends;
    const char *source_url; /* interned; NULL without such a comment */

    /* Its text; see format/script_source.h. */
    uint32_t length; /* 0 if the agent did not read the text */
    uint64_t fingerprint;
    uint64_t log_id;
    uint64_t spool_offset;
    uint32_t spool_unit_size;
};

/* What users know the script by. Empty for most source from eval. */
static inline const char *script_url(const struct script *script)
{
    return script->source_url ? script->source_url : script->name;
}

/* A 1-based place in a script. Either part is 0 if it is unknown. */
struct source_position {
    int32_t line;
    int32_t column;
};

struct inlining {
    uint64_t call_position;
    struct code *bytecode; /* or NULL */
};

enum code_origin {
    CODE_BINARY,    /* it has no name if no symbol covers it */
    CODE_KERNEL,    /* likewise */
    CODE_GENERATED, /* machine code that an engine announced */
    CODE_BYTECODE,
};

struct code {
    enum code_origin origin;
    struct bytes name;
    struct bytes instructions; /* may be missing */
    uint64_t size;

    /* Code in a binary. */
    struct module *module;
    uint64_t module_address;

    /* Code from a side log. Each may be missing. */
    const struct runtime *runtime;
    const struct script *script;
    enum side_code_kind kind;
    struct code *bytecode; /* of machine code */
    struct code *baseline; /* of bytecode: its latest baseline code */
    struct bytes positions;
    struct inlining *inlinings;
    uint32_t inlining_count;

    struct bytes debug_info; /* from an engine's own jitdump; see jitdump_find_line() */

    uint64_t latest_address; /* for address_map_code_address() */

    /* What code_info() has worked out. */
    struct code_info *info;
    GDestroyNotify free_info;
};

/* Frees what the code owns, and code_free() also the struct. */
void code_clear(struct code *code);
void code_free(struct code *code);

/* Translates an offset in UTF-16 units. `script` may be NULL. */
struct source_position script_position(const struct script *script, int64_t offset);

/* The length of the source in UTF-16 units, or 0 if it is unknown. */
uint32_t script_length(const struct script *script);
