/*
 * A table is a list of pairs of LEB128 numbers: the change in code offset, mixed with flags, and
 * the zig-zag change in packed position.
 */
#include "engines/v8/positions.h"

#define FIRST_MAJOR_WITH_FLAG_BITS 14
#define FLAG_BITS 2

#define POSITION_IS_EXTERNAL 1U /* a line in V8's own sources */
#define SCRIPT_OFFSET_SHIFT 1
#define SCRIPT_OFFSET_MASK 0x3fffffffU
#define INLINING_ID_SHIFT 31
#define INLINING_ID_MASK 0xffffU

struct cursor {
    struct reader reader;
    bool has_flag_bits;
    uint64_t code_offset;
    uint64_t packed;
};

struct v8_position v8_position_unpack(uint64_t packed)
{
    int32_t script_offset = (int32_t)(packed >> SCRIPT_OFFSET_SHIFT & SCRIPT_OFFSET_MASK) - 1;

    return (struct v8_position){
        .script_offset = packed & POSITION_IS_EXTERNAL ? -1 : script_offset,
        .inlining_id = (int32_t)(packed >> INLINING_ID_SHIFT & INLINING_ID_MASK) - 1,
    };
}

static struct cursor cursor_of(const struct code *code)
{
    guint64 major = code->runtime ? g_ascii_strtoull(code->runtime->version, NULL, 10) : 0;

    return (struct cursor){
        .reader = reader_of(code->positions),
        .has_flag_bits = major >= FIRST_MAJOR_WITH_FLAG_BITS,
        .code_offset = (uint64_t)V8_FUNCTION_ENTRY,
    };
}

static bool cursor_next(struct cursor *cursor, struct v8_position *position)
{
    /* Before there were flag bits, the delta's zig-zag sign was the one flag. */
    uint64_t code_delta = reader_uleb(&cursor->reader) >> (cursor->has_flag_bits ? FLAG_BITS : 1);
    uint64_t zigzag = reader_uleb(&cursor->reader);

    cursor->code_offset += code_delta;
    cursor->packed += (zigzag >> 1) ^ -(zigzag & 1);

    *position = v8_position_unpack(cursor->packed);
    position->code_offset = (int32_t)cursor->code_offset;
    return !cursor->reader.failed && code_delta <= INT32_MAX &&
           cursor->code_offset + 1 <= INT32_MAX;
}

GArray *v8_positions_decode(const struct code *code)
{
    GArray *positions = g_array_new(FALSE, FALSE, sizeof(struct v8_position));
    struct cursor cursor = cursor_of(code);

    while (cursor.reader.left) {
        struct v8_position position;

        if (!cursor_next(&cursor, &position) || position.code_offset > (int64_t)code->size)
            return g_array_set_size(positions, 0);
        g_array_append_val(positions, position);
    }

    return positions;
}

const struct v8_position *v8_positions_find(const GArray *positions, int64_t code_offset)
{
    size_t low = 0;
    size_t high = positions->len;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (g_array_index(positions, struct v8_position, middle).code_offset <= code_offset)
            low = middle + 1;
        else
            high = middle;
    }

    return low ? &g_array_index(positions, struct v8_position, low - 1) : NULL;
}

int32_t v8_function_start(const struct code *bytecode)
{
    struct cursor cursor = cursor_of(bytecode);
    struct v8_position first;

    if (!cursor_next(&cursor, &first) || first.code_offset != V8_FUNCTION_ENTRY)
        return -1;
    return first.script_offset;
}
