#include "v8/code.h"

#include <stdlib.h>

#include "agent/probe.h"
#include "agent/records.h"
#include "v8/inlining.h"
#include "v8/layout.h"

/* CodeKind ends with the tiers, in order. */
#define MAGLEV_AFTER_BASELINE 1
#define TURBOFAN_AFTER_BASELINE 2

#define ON_STACK_REPLACEMENT_MARKER 'o'

static struct heap_reader code_reader = {.table = "The tables of all machine code"};

static struct heap_reader trampoline_reader = {.table = "The names of some interpreted callers"};

/* Trampolines are copies of one builtin. 0 until V8 has announced one. */
static size_t trampoline_size;

/* By kind, so that one tier's layout can fail alone. */
static struct heap_reader positions_readers[] = {
    [SIDE_CODE_BASELINE] = {.table = "The bytecode offsets of Sparkplug code"},
    [SIDE_CODE_MID_TIER] = {.table = "The source positions of Maglev code"},
    [SIDE_CODE_OPTIMIZED] = {.table = "The source positions of TurboFan code"},
};

/*
 * Returns the heap object that holds the instructions, or 0. A builtin has none, and what comes
 * before it is other code. So the header is believed unchecked only if it has a map seen before.
 */
static tagged find_holder(struct span instructions)
{
    static const struct heap_reader always_checked;
    static tagged known_map;

    uintptr_t start = (uintptr_t)instructions.data;
    uintptr_t header = start - (uintptr_t)v8_layout.code.header_size;
    tagged holder = header + HEAP_OBJECT_TAG;

    bool same_page = header / SMALLEST_PAGE == start / SMALLEST_PAGE;
    if (known_map && same_page && header % sizeof(tagged) == 0 &&
        *(const tagged *)header == known_map)
        return holder;

    bool has_streams = v8_layout.code.stream_code != LAYOUT_ABSENT;
    if (heap_type(&always_checked, holder) !=
        (has_streams ? v8_layout.type.instruction_stream : v8_layout.type.code))
        return 0;

    known_map = *(const tagged *)header;
    return holder;
}

/* Names are TAG:MARKERfunction. Without a compiler's marker, code is a trampoline or a builtin. */
static enum side_code_kind kind_by_name(struct span name)
{
    const char *end = (const char *)name.data + name.size;
    const char *colon = memchr(name.data, ':', name.size);
    const char *marker = colon ? colon + 1 : end;

    if (marker < end && *marker == ON_STACK_REPLACEMENT_MARKER)
        marker++;

    switch (marker < end ? *marker : '\0') {
    case '^':
        return SIDE_CODE_BASELINE;
    case '+':
        return SIDE_CODE_MID_TIER;
    case '*':
        return SIDE_CODE_OPTIMIZED;
    default:
        return SIDE_CODE_TRAMPOLINE;
    }
}

bool code_is_optimized(struct span name)
{
    return kind_by_name(name) >= SIDE_CODE_MID_TIER;
}

static enum side_code_kind kind_by_flags(uint32_t flags)
{
    switch ((int)(flags & (uint32_t)v8_layout.code.kind_mask) - v8_layout.code.baseline_kind) {
    case 0:
        return SIDE_CODE_BASELINE;
    case MAGLEV_AFTER_BASELINE:
        return SIDE_CODE_MID_TIER;
    case TURBOFAN_AFTER_BASELINE:
        return SIDE_CODE_OPTIMIZED;
    default:
        return SIDE_CODE_TRAMPOLINE;
    }
}

/* Tells a builtin without reading the heap: at start-up, only Function.prototype runs one. */
static bool is_named_as_builtin(struct span name)
{
    return span_equals(name, "JS: :1:1") || span_equals(name, "LazyCompile: :1");
}

/* Returns the Code object, or 0. Its flags have no type to check, so they must confirm the name. */
static tagged read_code(tagged holder, enum side_code_kind named_kind)
{
    struct heap_reader *reader = &code_reader;
    int link = v8_layout.code.stream_code;

    tagged code = link == LAYOUT_ABSENT ? holder : heap_field(reader, holder, link);
    bool passed = heap_type(reader, code) == v8_layout.type.code &&
                  kind_by_flags(heap_field32(reader, code, v8_layout.code.flags)) == named_kind;

    return heap_verdict(reader, passed) ? code : 0;
}

static struct span read_positions(struct heap_reader *reader, tagged code)
{
    struct span positions = {0};

    if (!heap_reader_is_on(reader))
        return positions;

    tagged table = heap_field(reader, code, v8_layout.code.positions);
    if (!heap_is_placeholder(reader, table))
        heap_verdict(reader, heap_byte_array(reader, table, &positions));
    return positions;
}

static void add_tables(const struct v8_function *function, tagged code,
                       struct code_description *description)
{
    enum side_code_kind kind = description->kind;

    description->bytecode = bytecode_log_function(function);
    if (kind == SIDE_CODE_TRAMPOLINE)
        return;

    description->positions = read_positions(&positions_readers[kind], code);
    if (kind != SIDE_CODE_BASELINE)
        description->inlinings = inlining_log(kind, code, function->isolate, description->bytecode);
}

void code_log_event(const struct v8_function *function, struct span instructions)
{
    struct code_description description = {
        .kind = SIDE_CODE_OTHER,
        .script = function->script.id,
        .name = function->name,
        .instructions = instructions,
    };

    enum side_code_kind kind = kind_by_name(function->name);

    if (heap_reader_is_on(&code_reader)) {
        tagged holder = find_holder(instructions);
        if (!holder && kind == SIDE_CODE_TRAMPOLINE)
            return;

        tagged code = read_code(holder, kind);
        if (code && kind == SIDE_CODE_TRAMPOLINE && heap_reader_is_on(&trampoline_reader)) {
            trampoline_size = instructions.size;
            return;
        }

        if (code) {
            description.kind = kind;
            add_tables(function, code, &description);
        }
    } else if (is_named_as_builtin(function->name)) {
        return;
    }

    record_code(&description);
    free((void *)description.inlinings.data);
}

/* Returns the instructions of the trampoline in an InterpreterData, or an empty span. */
static struct span read_trampoline(const struct heap_reader *reader, tagged data)
{
    tagged code = heap_field(reader, data, INTERPRETER_DATA_TRAMPOLINE_OFFSET);
    if (heap_type(reader, code) != v8_layout.type.code)
        return (struct span){0};

    tagged holder = code;
    if (v8_layout.code.stream != LAYOUT_ABSENT) {
        holder = heap_field(reader, code, v8_layout.code.stream);
        if (heap_type(reader, holder) != v8_layout.type.instruction_stream)
            return (struct span){0};
    }

    return heap_memory(reader, holder - HEAP_OBJECT_TAG + (uintptr_t)v8_layout.code.header_size,
                       trampoline_size);
}

void code_log_trampoline(const struct v8_function *function, uint32_t bytecode)
{
    struct heap_reader *reader = &trampoline_reader;

    if (!trampoline_size || !heap_reader_is_on(reader) ||
        heap_type(reader, function->shared) != v8_layout.type.function)
        return;

    tagged data = heap_function_data(reader, function->shared);
    if (heap_type(reader, data) != v8_layout.type.interpreter_data)
        return;

    struct code_description trampoline = {
        .kind = SIDE_CODE_TRAMPOLINE,
        .script = function->script.id,
        .bytecode = bytecode,
        .name = function->name,
        .instructions = read_trampoline(reader, data),
    };
    if (heap_verdict(reader, trampoline.instructions.size > 0))
        record_code(&trampoline);
}
