#include "engines/v8/sparkplug.h"

#include "engines/engine.h"
#include "engines/v8/bytecode.h"
#include "engines/v8/positions.h"

/*
 * The table holds the length of the prologue, then that of each bytecode's code. The result has
 * the form of a position table, with a bytecode offset in the place of each script offset.
 */
static GArray *decode_offsets(struct code *code)
{
    const GArray *instructions = v8_bytecode_of(code->bytecode)->instructions;
    GArray *offsets =
        g_array_sized_new(FALSE, FALSE, sizeof(struct v8_position), instructions->len + 2);
    struct reader reader = reader_of(code->positions);
    struct v8_position entry = {.script_offset = BYTECODE_OFFSET_ENTRY};

    for (guint i = 0; i <= instructions->len; i++) {
        uint64_t length = reader_uleb(&reader);

        if (reader.failed || length > MIN(code->size, INT32_MAX) - (uint64_t)entry.code_offset)
            return g_array_set_size(offsets, 0);

        g_array_append_val(offsets, entry);
        entry.code_offset += (int32_t)length;
        entry.script_offset = i < instructions->len
                                  ? g_array_index(instructions, struct v8_instruction, i).offset
                                  : BYTECODE_OFFSET_UNKNOWN;
    }

    g_array_append_val(offsets, entry);
    return reader.left ? g_array_set_size(offsets, 0) : offsets;
}

int32_t sparkplug_bytecode_offset(struct code *code, int64_t offset)
{
    struct code_info *info = code_info(code);

    if (!info->tables) {
        info->tables = decode_offsets(code);
        info->free_tables = (GDestroyNotify)g_array_unref;
    }

    const struct v8_position *entry = v8_positions_find(info->tables, offset);
    return entry ? entry->script_offset : BYTECODE_OFFSET_UNKNOWN;
}
