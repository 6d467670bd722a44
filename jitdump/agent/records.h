/*
 * What an engine can log. Every function needs the log's lock. Those that return an id return 0
 * if the log has stopped. side_log.h says what the fields mean.
 */
#pragma once

#include <stdint.h>

#include "agent/span.h"
#include "format/script_source.h"
#include "format/side_log.h"

struct script_description {
    uint32_t isolate;
    uint32_t engine_id;
    int32_t line_offset;
    int32_t column_offset;
    struct span name;
    struct span source_url;
    struct script_source source; /* may be empty */
    /* Engines have their own number formats, so the ends are converted straight into the log. */
    size_t line_count;
    const void *line_ends;
    void (*copy_line_ends)(uint32_t *to, const void *line_ends, size_t count);
};

struct bytecode_description {
    uint32_t script;
    struct span name;
    struct span bytes; /* where they run, unless there is an address */
    struct span positions;
    uint64_t address;
};

struct code_description {
    enum side_code_kind kind;
    uint32_t script;
    uint32_t bytecode;
    struct span name;
    struct span instructions; /* where they run */
    struct span positions;
    struct span inlinings;

    /* From an engine's own jitdump. */
    const void *copy; /* of the instructions, to be read in their place */
    struct span debug_info;
    uint64_t start_time;
};

/* Logs an isolate that runs on the calling thread, and returns its index. */
uint32_t record_isolate(void);

void record_opcodes(struct span names, struct span sizes);

uint32_t record_script(const struct script_description *script);

uint32_t record_bytecode(const struct bytecode_description *bytecode);

/* Writes to both logs, and enters the code in the object table. */
uint32_t record_code(const struct code_description *code);

/* Logs the tables of the machine code that will be logged next at `address`. */
void record_origins(uint64_t address, uint64_t bytecode_address, struct span positions,
                    struct span inlinings);

/* Writes to the side log, and for known machine code to the jitdump. Updates the object table. */
void record_move(uint64_t from, uint64_t to, uint64_t size);

/* Logs a collection that ends now. */
void record_gc(uint32_t isolate, enum side_gc_kind kind, uint64_t start_time);

void record_deopt(uint64_t exit_address, enum side_deopt_kind kind, uint64_t position,
                  struct span reason);

/* Says that this process's deoptimisations are not being logged. */
void record_deopts_off(void);
