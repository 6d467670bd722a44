#include "v8/bytecode.h"

#include <sys/param.h>

#include "agent/object_table.h"
#include "agent/records.h"
#include "v8/layout.h"

#define FUNCTION_DATA_OFFSET 8
#define INTERPRETER_DATA_BYTECODE_OFFSET 8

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

    tagged data = heap_field(reader, shared, FUNCTION_DATA_OFFSET);
    if (heap_type(reader, data) == v8_layout.type.code)
        data = heap_field(reader, data, v8_layout.code.data);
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

/* Bytecode as it is now, and what the object table has on it. */
struct sighting {
    struct bytecode_description bytecode;
    uint32_t fingerprint;
    struct known_object *known;
};

static struct sighting look_up(const struct v8_function *function, struct span bytes)
{
    struct sighting sighting = {
        .bytecode.script = function->script.id,
        .bytecode.name = function->name,
        .bytecode.bytes = bytes,
        .bytecode.positions = read_positions(bytes),
    };
    sighting.fingerprint = fingerprint(function, &sighting.bytecode);

    struct known_object *known = object_table_find((uintptr_t)bytes.data);
    if (known && !known->is_machine_code && known->fingerprint == sighting.fingerprint)
        sighting.known = known;
    return sighting;
}

static uint32_t log_sighting(const struct sighting *sighting, bool awaits_event)
{
    uint32_t id = record_bytecode(&sighting->bytecode);

    object_table_put((struct known_object){
        .address = (uintptr_t)sighting->bytecode.bytes.data,
        .has_name = sighting->bytecode.name.size > 0,
        .awaits_event = awaits_event,
        .id = id,
        .fingerprint = sighting->fingerprint,
    });
    return id;
}

void bytecode_log_event(const struct v8_function *function, struct span bytes)
{
    struct sighting sighting = look_up(function, bytes);

    /* Any other match is flushed bytecode, whose addresses may have had other owners since. */
    if (sighting.known && sighting.known->awaits_event)
        sighting.known->awaits_event = false;
    else
        log_sighting(&sighting, false);
}

uint32_t bytecode_log_function(const struct v8_function *function, bool before_event)
{
    struct span bytes;

    if (!read_function_bytecode(function->shared, &bytes))
        return 0;

    struct sighting sighting = look_up(function, bytes);
    const struct known_object *known = sighting.known;

    /* Before its event, the entry may be a predecessor's, and only positions would show that. */
    bool is_certain = !before_event || sighting.bytecode.positions.size > 0;
    if (known && is_certain && (known->has_name || function->name.size == 0))
        return known->id;

    return log_sighting(&sighting, before_event);
}
