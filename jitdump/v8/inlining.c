#include "v8/inlining.h"

#include <stdlib.h>

#include "v8/bytecode.h"
#include "v8/layout.h"

#define WRAPPER_FUNCTION_OFFSET 8

/* V8's InliningPosition. */
struct inlining_position {
    uint64_t call_position;
    int32_t literal; /* negative for the outermost function */
    uint32_t padding;
};

/* By kind, so that one tier's layout can fail alone. */
static struct heap_reader readers[] = {
    [SIDE_CODE_MID_TIER] = {.table = "The functions inlined into Maglev code"},
    [SIDE_CODE_OPTIMIZED] = {.table = "The functions inlined into TurboFan code"},
};

/* What the deoptimisation data says about inlining. */
struct inlining_tables {
    const struct inlining_position *positions;
    size_t count;
    const tagged *literals;
    size_t literal_count;
};

static bool read_inlining_tables(const struct heap_reader *reader, tagged code,
                                 struct inlining_tables *tables)
{
    const tagged *data;
    size_t length;
    struct span positions;

    if (!heap_tagged_array(reader, heap_field(reader, code, v8_layout.code.data), &data, &length))
        return false;

    /* Code that cannot deoptimise has no data. */
    if (length == 0)
        return true;

    if (length <= (size_t)v8_layout.deopt.inlining_positions ||
        !heap_byte_array(reader, data[v8_layout.deopt.inlining_positions], &positions) ||
        positions.size % sizeof *tables->positions != 0)
        return false;

    tables->positions = positions.data;
    tables->count = positions.size / sizeof *tables->positions;
    return heap_tagged_array(reader, data[v8_layout.deopt.literals], &tables->literals,
                             &tables->literal_count);
}

/* Returns the SharedFunctionInfo in a literal, or 0. */
static tagged read_inlined_function(const struct heap_reader *reader,
                                    const struct inlining_tables *tables, size_t literal)
{
    if (literal >= tables->literal_count)
        return 0;

    tagged shared = tables->literals[literal] & ~(tagged)HEAP_WEAK_TAG;
    if (heap_type(reader, shared) == v8_layout.type.function_wrapper)
        shared = heap_field(reader, shared, WRAPPER_FUNCTION_OFFSET);

    return heap_type(reader, shared) == v8_layout.type.function ? shared : 0;
}

static bool log_inlined_functions(const struct heap_reader *reader,
                                  const struct inlining_tables *tables, uint32_t isolate,
                                  uint32_t own_bytecode, struct side_inlining *inlinings)
{
    for (size_t i = 0; i < tables->count; i++) {
        const struct inlining_position *position = &tables->positions[i];

        inlinings[i].call_position = position->call_position;
        inlinings[i].bytecode = own_bytecode;
        if (position->literal < 0)
            continue;

        tagged shared = read_inlined_function(reader, tables, (size_t)position->literal);
        if (!shared)
            return false;

        struct v8_function inlined = {
            .isolate = isolate,
            .shared = shared,
            .script = script_log(isolate, shared),
        };
        inlinings[i].bytecode = bytecode_log_function(&inlined);
    }

    return true;
}

struct span inlining_log(enum side_code_kind kind, tagged code, uint32_t isolate,
                         uint32_t own_bytecode)
{
    struct heap_reader *reader = &readers[kind];
    struct inlining_tables tables = {0};

    if (!heap_reader_is_on(reader))
        return (struct span){0};

    if (!read_inlining_tables(reader, code, &tables)) {
        heap_verdict(reader, false);
        return (struct span){0};
    }

    /* Code that inlines nothing proves nothing about the literals. */
    struct side_inlining *inlinings = tables.count ? calloc(tables.count, sizeof *inlinings) : NULL;
    if (!inlinings)
        return (struct span){0};

    bool passed = log_inlined_functions(reader, &tables, isolate, own_bytecode, inlinings);
    return (struct span){inlinings,
                         heap_verdict(reader, passed) ? tables.count * sizeof *inlinings : 0};
}
