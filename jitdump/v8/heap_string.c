#include "v8/heap_string.h"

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

#define MAX_UTF8_PER_UNIT 3
#define SURROGATE_MASK 0xfc00U
#define LEAD_SURROGATE 0xd800U
#define TRAIL_SURROGATE 0xdc00U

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

static bool copy_flat(const struct heap_reader *reader, struct piece piece, int type,
                      uintptr_t chars)
{
    size_t width = type & ONE_BYTE_BIT ? 1 : 2;

    const uint8_t *bytes =
        heap_memory(reader, chars + piece.start * width, piece.length * width).data;
    if (!chars || !bytes)
        return false;

    if (width == 2) {
        memcpy(piece.units, bytes, piece.length * width);
        return true;
    }

    for (size_t i = 0; i < piece.length; i++)
        piece.units[i] = bytes[i];
    return true;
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

/* Recurses only into the shorter half of a cons string, so the depth is logarithmic. */
static bool copy_units(const struct heap_reader *reader, struct piece piece, unsigned *steps)
{
    while (piece.length > 0) {
        tagged string = piece.string;
        int type = heap_type(reader, string);

        if (++*steps > MAX_STEPS || type < 0 || type >= v8_layout.type.first_non_string ||
            piece.start + piece.length > string_length(reader, string))
            return false;

        switch (type & REPRESENTATION_MASK) {
        case SEQUENTIAL:
            return copy_flat(reader, piece, type,
                             string - HEAP_OBJECT_TAG + (uintptr_t)v8_layout.string.chars);
        case EXTERNAL:
            /* The address of the characters is cached after that of their C++ owner. */
            return !(type & UNCACHED_EXTERNAL_BIT) &&
                   copy_flat(
                       reader, piece, type,
                       heap_field(reader, string, v8_layout.string.resource + (int)sizeof(void *)));
        case CONS:
            if (!copy_units(reader, split_cons(reader, &piece), steps))
                return false;
            break;
        case SLICED:
            piece.start += (uint32_t)smi_value(heap_field(reader, string, v8_layout.string.offset));
            piece.string = heap_field(reader, string, v8_layout.string.parent);
            break;
        case THIN:
            piece.string = heap_field(reader, string, v8_layout.string.actual);
            break;
        default:
            return false;
        }
    }

    return true;
}

static size_t encode_code_point(uint32_t point, uint8_t *out)
{
    static const uint8_t lead_bits[] = {0x00, 0xc0, 0xe0, 0xf0};
    size_t trailing = (size_t)(point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

    for (size_t i = trailing; i > 0; i--) {
        out[i] = 0x80 | (point & 0x3f);
        point >>= 6;
    }

    out[0] = (uint8_t)(lead_bits[trailing] | point);
    return trailing + 1;
}

/* As in the names of V8's events, a lone surrogate takes three bytes and NUL becomes a space. */
static size_t encode_utf8(const uint16_t *units, size_t length, uint8_t *out)
{
    size_t size = 0;

    for (size_t i = 0; i < length; i++) {
        uint32_t point = units[i] ? units[i] : ' ';

        if ((point & SURROGATE_MASK) == LEAD_SURROGATE && i + 1 < length &&
            (units[i + 1] & SURROGATE_MASK) == TRAIL_SURROGATE)
            point = 0x10000 + ((point - LEAD_SURROGATE) << 10) + (units[++i] - TRAIL_SURROGATE);
        size += encode_code_point(point, out + size);
    }

    return size;
}

bool heap_string(const struct heap_reader *reader, tagged string, struct span *text)
{
    static uint16_t units[HEAP_STRING_MAX_LENGTH];
    static uint8_t utf8[HEAP_STRING_MAX_LENGTH * MAX_UTF8_PER_UNIT];

    int type = heap_type(reader, string);
    if (type < 0 || type >= v8_layout.type.first_non_string)
        return false;

    size_t length = MIN(string_length(reader, string), HEAP_STRING_MAX_LENGTH);
    unsigned steps = 0;
    if (!copy_units(reader, (struct piece){string, 0, length, units}, &steps))
        return false;

    *text = (struct span){utf8, encode_utf8(units, length, utf8)};
    return true;
}
