#include "v8/heap.h"

#include "agent/log.h"
#include "agent/probe.h"
#include "v8/layout.h"

#define PASSES_BEFORE_TRUST 16U

#define TAG_MASK 7U
#define MAP_OFFSET 0
#define ARRAY_LENGTH_OFFSET 8
#define ARRAY_HEADER_SIZE 16

static bool enabled;

void heap_enable(void)
{
    enabled = true;
}

bool heap_reader_is_on(const struct heap_reader *reader)
{
    return enabled && reader->balance >= 0;
}

static bool is_trusted(const struct heap_reader *reader)
{
    return reader->streak >= PASSES_BEFORE_TRUST;
}

bool heap_verdict(struct heap_reader *reader, bool passed)
{
    if (passed) {
        reader->balance++;
        reader->streak += !is_trusted(reader);
        return true;
    }

    reader->streak = 0;
    if (--reader->balance < 0)
        log_note("%s are missing, because this V8 does not keep them where the agent expects.",
                 reader->table);
    return false;
}

struct span heap_memory(const struct heap_reader *reader, uintptr_t address, size_t size)
{
    if (!is_trusted(reader) && !probe_readable(address, size))
        return (struct span){0};
    return (struct span){(const void *)address, size};
}

/* A weak reference that has been cleared points to address 0. */
static bool is_object(tagged value)
{
    return (value & TAG_MASK) == HEAP_OBJECT_TAG && value >= SMALLEST_PAGE;
}

static inline uint64_t read_field(const struct heap_reader *reader, tagged object, int offset,
                                  size_t size)
{
    uint64_t value = 0;

    if (!is_object(object))
        return 0;

    struct span field = heap_memory(reader, object - HEAP_OBJECT_TAG + (uintptr_t)offset, size);
    if (field.data)
        memcpy(&value, field.data, size);
    return value;
}

tagged heap_field(const struct heap_reader *reader, tagged object, int offset)
{
    return read_field(reader, object, offset, sizeof(tagged));
}

uint32_t heap_field32(const struct heap_reader *reader, tagged object, int offset)
{
    return (uint32_t)read_field(reader, object, offset, sizeof(uint32_t));
}

static int type_in_map(const struct heap_reader *reader, tagged map)
{
    if (!is_object(map))
        return HEAP_NO_TYPE;
    return (int)read_field(reader, map, v8_layout.map_instance_type, sizeof(uint16_t));
}

int heap_type(const struct heap_reader *reader, tagged object)
{
    tagged map = heap_field(reader, object, MAP_OFFSET);

    if (!is_trusted(reader) &&
        type_in_map(reader, heap_field(reader, map, MAP_OFFSET)) != v8_layout.type.map)
        return HEAP_NO_TYPE;
    return type_in_map(reader, map);
}

bool heap_is_placeholder(const struct heap_reader *reader, tagged value)
{
    int type = heap_type(reader, value);

    return value == 0 || type == v8_layout.type.oddball || type == v8_layout.type.hole;
}

tagged heap_function_data(const struct heap_reader *reader, tagged shared)
{
    tagged data = heap_field(reader, shared, FUNCTION_DATA_OFFSET);

    if (heap_type(reader, data) == v8_layout.type.code)
        data = heap_field(reader, data, v8_layout.code.data);
    return data;
}

static bool read_array(const struct heap_reader *reader, tagged array, int header_size,
                       size_t element_size, struct span *contents)
{
    tagged length = heap_field(reader, array, ARRAY_LENGTH_OFFSET);
    if (!is_smi(length) || smi_value(length) < 0)
        return false;

    size_t size = (size_t)smi_value(length) * element_size;
    *contents = heap_memory(reader, array - HEAP_OBJECT_TAG + (uintptr_t)header_size, size);
    return contents->size == size;
}

bool heap_byte_array(const struct heap_reader *reader, tagged object, struct span *bytes)
{
    int type = heap_type(reader, object);

    return (type == v8_layout.type.byte_array || type == v8_layout.type.trusted_byte_array) &&
           read_array(reader, object, ARRAY_HEADER_SIZE, 1, bytes);
}

bool heap_bytecode_array(const struct heap_reader *reader, tagged object, struct span *bytes)
{
    return heap_type(reader, object) == v8_layout.type.bytecode_array &&
           read_array(reader, object, v8_layout.bytecode.header_size, 1, bytes);
}

static bool is_tagged_array(int type)
{
    return type == v8_layout.type.fixed_array || type == v8_layout.type.trusted_fixed_array ||
           type == v8_layout.type.protected_fixed_array ||
           type == v8_layout.type.weak_fixed_array ||
           type == v8_layout.type.trusted_weak_fixed_array;
}

bool heap_tagged_array(const struct heap_reader *reader, tagged object, const tagged **elements,
                       size_t *count)
{
    struct span contents;

    if (!is_tagged_array(heap_type(reader, object)) ||
        !read_array(reader, object, ARRAY_HEADER_SIZE, sizeof(tagged), &contents))
        return false;

    *elements = contents.data;
    *count = contents.size / sizeof(tagged);
    return true;
}
