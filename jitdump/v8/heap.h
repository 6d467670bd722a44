/*
 * Reads V8's heap without trusting the layout. Each kind of table has its own reader, which asks
 * the kernel before every access until that kind has passed its type checks many times in a row.
 * A wrong offset therefore shows as a wrong type, not as a crash. Everything here needs the log's
 * lock, and runs inside a code event, when no object can move.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/span.h"

/* A pointer to a heap object, plus 1, or a small integer (Smi) in the upper half. */
typedef uintptr_t tagged;

#define HEAP_OBJECT_TAG 1U
#define HEAP_WEAK_TAG 2U
#define HEAP_NO_TYPE (-1)

struct heap_reader {
    const char *table; /* what is missing if the reader is turned off; a plural */
    unsigned streak;   /* passes since the last failure */
    int64_t balance;   /* passes minus failures */
};

/* Turns all readers on. They start off. */
void heap_enable(void);

bool heap_reader_is_on(const struct heap_reader *reader);

/*
 * Counts the outcome of a table's type checks, and returns it. A failure brings checked reads back.
 * More failures than passes turn the reader off, with a note in the log.
 */
bool heap_verdict(struct heap_reader *reader, bool passed);

static inline bool is_smi(tagged value)
{
    return (uint32_t)value == 0;
}

static inline int32_t smi_value(tagged value)
{
    return (int32_t)(value >> 32);
}

/* Returns the memory as a span, which is empty if it cannot be read. */
struct span heap_memory(const struct heap_reader *reader, uintptr_t address, size_t size);

/* These return a field of an object, or 0 if it cannot be read. */
tagged heap_field(const struct heap_reader *reader, tagged object, int offset);
uint32_t heap_field32(const struct heap_reader *reader, tagged object, int offset);

/* Returns the instance type, or HEAP_NO_TYPE for anything but an object. */
int heap_type(const struct heap_reader *reader, tagged object);

/* Whether the value is one of those that V8 leaves in a field that it has not filled. */
bool heap_is_placeholder(const struct heap_reader *reader, tagged value);

/* Returns the bytecode or InterpreterData of a SharedFunctionInfo, behind any baseline code. */
tagged heap_function_data(const struct heap_reader *reader, tagged shared);

/* These give an array's contents, and fail for any other kind of object. */
bool heap_byte_array(const struct heap_reader *reader, tagged object, struct span *bytes);
bool heap_bytecode_array(const struct heap_reader *reader, tagged object, struct span *bytes);
bool heap_tagged_array(const struct heap_reader *reader, tagged object, const tagged **elements,
                       size_t *count);
