#include "v8/heap_string.h"

#include <stdlib.h>
#include <sys/param.h>

#include "v8/layout.h"

/* The bits of a string's instance type. */
#define REPRESENTATION_MASK 0x07
#define ONE_BYTE_BIT 0x08
#define UNCACHED_EXTERNAL_BIT 0x10

enum representation {
    SEQUENTIAL = 0,
    CONS = 1,
    EXTERNAL = 2,
    SLICED = 3,
    THIN = 5,
};

/* Bounds the walk, which a wrong layout could send round in a circle. */
#define MAX_STEPS (1U << 20)

/* A part of a string, and where its units go. */
struct piece {
    tagged string;
    size_t start;
    size_t length;
    uint16_t *units;
};

static size_t string_length(const struct heap_reader *reader, tagged string)
{
    return heap_field32(reader, string, v8_layout.string.length);
}

static bool is_string(int type)
{
    return type >= 0 && type < v8_layout.type.first_non_string;
}

/* The units of a piece of a sequential or external string; none if they cannot be read. */
static struct script_source flat_units(const struct heap_reader *reader, struct piece piece,
                                       int type)
{
    size_t width = type & ONE_BYTE_BIT ? 1 : 2;
    uintptr_t chars = 0;

    /* An external string caches the address of its characters after that of their C++ owner. */
    if ((type & REPRESENTATION_MASK) == SEQUENTIAL)
        chars = piece.string - HEAP_OBJECT_TAG + (uintptr_t)v8_layout.string.chars;
    else if ((type & REPRESENTATION_MASK) == EXTERNAL && !(type & UNCACHED_EXTERNAL_BIT))
        chars = heap_field(reader, piece.string, v8_layout.string.resource + (int)sizeof(void *));

    const void *units =
        chars ? heap_memory(reader, chars + piece.start * width, piece.length * width).data : NULL;
    return (struct script_source){units, units ? piece.length : 0, width};
}

static bool copy_flat(const struct heap_reader *reader, struct piece piece, int type)
{
    struct script_source flat = flat_units(reader, piece, type);

    for (size_t i = 0; i < flat.length; i++)
        piece.units[i] = script_source_unit(flat, i);
    return flat.length == piece.length;
}

/* Leaves the longer half in `piece` and returns the shorter one, which may be empty. */
static struct piece split_cons(const struct heap_reader *reader, struct piece *piece)
{
    tagged first = heap_field(reader, piece->string, v8_layout.string.first);
    size_t boundary = string_length(reader, first);
    size_t in_first = piece->start < boundary ? MIN(piece->length, boundary - piece->start) : 0;

    struct piece left = {first, piece->start, in_first, piece->units};
    struct piece right = {
        .string = heap_field(reader, piece->string, v8_layout.string.second),
        .start = piece->start < boundary ? 0 : piece->start - boundary,
        .length = piece->length - in_first,
        .units = piece->units + in_first,
    };

    *piece = left.length > right.length ? left : right;
    return left.length > right.length ? right : left;
}

/* Follows slices, thin strings and flattened cons strings, and returns the type at their end. */
static int unwrap(const struct heap_reader *reader, struct piece *piece, unsigned *steps)
{
    for (;;) {
        tagged string = piece->string;
        size_t end = piece->start + piece->length;
        int type = heap_type(reader, string);

        if (++*steps > MAX_STEPS || !is_string(type) || end > string_length(reader, string))
            return HEAP_NO_TYPE;

        switch (type & REPRESENTATION_MASK) {
        case CONS:
            string = heap_field(reader, string, v8_layout.string.first);
            if (end > string_length(reader, string))
                return type;
            piece->string = string;
            break;
        case SLICED:
            piece->start +=
                (uint32_t)smi_value(heap_field(reader, string, v8_layout.string.offset));
            piece->string = heap_field(reader, string, v8_layout.string.parent);
            break;
        case THIN:
            piece->string = heap_field(reader, string, v8_layout.string.actual);
            break;
        default:
            return type;
        }
    }
}

/* Recurses only into the shorter half of a cons string, so the depth is logarithmic. */
static bool copy_units(const struct heap_reader *reader, struct piece piece, unsigned *steps)
{
    while (piece.length > 0) {
        int type = unwrap(reader, &piece, steps);

        if (type == HEAP_NO_TYPE)
            return false;
        if ((type & REPRESENTATION_MASK) != CONS)
            return copy_flat(reader, piece, type);
        if (!copy_units(reader, split_cons(reader, &piece), steps))
            return false;
    }

    return true;
}

struct span heap_string(const struct heap_reader *reader, tagged string,
                        struct string_buffer *buffer)
{
    static uint16_t units[HEAP_STRING_MAX_LENGTH];

    if (!is_string(heap_type(reader, string)))
        return (struct span){0};

    size_t length = MIN(string_length(reader, string), HEAP_STRING_MAX_LENGTH);
    unsigned steps = 0;
    if (!copy_units(reader, (struct piece){string, 0, length, units}, &steps))
        return (struct span){0};

    return (struct span){buffer->bytes, utf8_encode(units, length, buffer->bytes)};
}

struct script_source heap_string_units(const struct heap_reader *reader, tagged string,
                                       uint16_t **copy)
{
    if (!is_string(heap_type(reader, string)))
        return (struct script_source){0};

    struct piece whole = {.string = string, .length = string_length(reader, string)};
    unsigned steps = 0;
    int type = unwrap(reader, &whole, &steps);
    if (!whole.length || type == HEAP_NO_TYPE)
        return (struct script_source){0};

    if ((type & REPRESENTATION_MASK) != CONS)
        return flat_units(reader, whole, type);

    *copy = whole.units = malloc(whole.length * sizeof **copy);
    if (!*copy || !copy_units(reader, whole, &steps))
        return (struct script_source){0};

    return (struct script_source){*copy, whole.length, sizeof **copy};
}
