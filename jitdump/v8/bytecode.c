#include "v8/bytecode.h"

#include <sys/param.h>

#include "agent/object_table.h"
#include "agent/records.h"
#include "v8/layout.h"

#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

static struct heap_reader positions_reader = {.table = "The source positions of bytecodes"};
static struct heap_reader function_reader = {.table = "The bytecodes of compiled functions"};

static struct span read_positions(struct span bytes)
{
    struct heap_reader *reader = &positions_reader;
    struct span positions = {0};
    struct span contents;

    if (!heap_reader_is_on(reader))
        return positions;

    tagged array =
        (uintptr_t)bytes.data - (uintptr_t)v8_layout.bytecode.header_size + HEAP_OBJECT_TAG;
    if (!heap_bytecode_array(reader, array, &contents) || contents.size != bytes.size) {
        heap_verdict(reader, false);
        return positions;
    }

    /* V8 computes positions lazily. Their absence says nothing about the layout. */
    tagged table = heap_field(reader, array, v8_layout.bytecode.positions);
    if (!heap_is_placeholder(reader, table))
        heap_verdict(reader, heap_byte_array(reader, table, &positions));
    return positions;
}

/*
 * Under a debugger this is a copy with breakpoints in it. That is the one that runs, and it has
 * the original's offsets and positions.
 */
static bool read_function_bytecode(tagged shared, struct span *bytes)
{
    struct heap_reader *reader = &function_reader;

    if (!heap_reader_is_on(reader))
        return false;
    if (heap_type(reader, shared) != v8_layout.type.function)
        return heap_verdict(reader, false);

    tagged data = heap_function_data(reader, shared);
    if (heap_type(reader, data) == v8_layout.type.interpreter_data)
        data = heap_field(reader, data, INTERPRETER_DATA_BYTECODE_OFFSET);

    return heap_verdict(reader, heap_bytecode_array(reader, data, bytes));
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * HASH_MULTIPLIER;
    return hash ^ hash >> 32;
}

/*
 * Tells bytecode from a dead predecessor at its address: positions single out a function within
 * its script. It changes when positions or line ends arrive, so that the log gets those too. The
 * bytes are left out, because V8 14 keeps feedback in them.
 */
static uint32_t fingerprint(const struct v8_function *function,
                            const struct bytecode_description *bytecode)
{
    const char *positions = bytecode->positions.data;
    size_t size = bytecode->positions.size;

    uint64_t hash = mix(function->isolate, (uint64_t)function->script.engine_id << 32);
    hash = mix(hash, (uint64_t)function->script.has_lines << 32 | bytecode->bytes.size);

    for (size_t i = 0; i < size; i += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, positions + i, MIN(sizeof word, size - i));
        hash = mix(hash, word);
    }

    return (uint32_t)hash;
}

static struct bytecode_description describe(const struct v8_function *function, struct span bytes)
{
    return (struct bytecode_description){
        .script = function->script.id,
        .name = function->name,
        .bytes = bytes,
        .positions = read_positions(bytes),
    };
}

static uint32_t log_bytecode(const struct v8_function *function,
                             const struct bytecode_description *bytecode)
{
    uint32_t id = record_bytecode(bytecode);

    object_table_put((struct known_object){
        .address = (uintptr_t)bytecode->bytes.data,
        .has_name = bytecode->name.size > 0,
        .id = id,
        .fingerprint = fingerprint(function, bytecode),
    });
    return id;
}

uint32_t bytecode_log_event(const struct v8_function *function, struct span bytes)
{
    struct bytecode_description bytecode = describe(function, bytes);

    return log_bytecode(function, &bytecode);
}

uint32_t bytecode_log_function(const struct v8_function *function)
{
    struct span bytes = {0};

    if (!read_function_bytecode(function->shared, &bytes))
        return 0;

    struct bytecode_description bytecode = describe(function, bytes);
    const struct known_object *known = object_table_find((uintptr_t)bytes.data);

    if (known && !known->is_machine_code &&
        known->fingerprint == fingerprint(function, &bytecode) &&
        (known->has_name || function->name.size == 0))
        return known->id;
    return log_bytecode(function, &bytecode);
}
