#include "engines/jsc/listing.h"

#include "base/text.h"
#include "format/jsc_listing.h"

#define REMARK_NEEDS_OPTION "(needs --jit-bytecodes)"

/* A damaged log may give this engine's code another's bytecode, which has other tables. */
static bool is_listing(const struct code *bytecode)
{
    struct bytes prefix = bytes_of_string(JSC_BYTECODE_NAME_PREFIX);

    return bytes_equal(bytes_slice(bytecode->name, 0, prefix.size), prefix);
}

static const GPtrArray *opcode_names(struct code *bytecode)
{
    struct code_info *info = code_info(bytecode);

    if (!info->tables) {
        GPtrArray *names = g_ptr_array_new();
        struct bytes rest = bytecode->positions;

        while (rest.size && names->len < UINT8_MAX) {
            const uint8_t *end = memchr(rest.data, '\n', rest.size);
            if (!end)
                break;

            size_t size = (size_t)(end - rest.data);
            g_ptr_array_add(names, (gpointer)text_intern(bytes_slice(rest, 0, size)));
            rest = bytes_slice(rest, size + 1, rest.size - size - 1);
        }

        info->tables = names;
        info->free_tables = (GDestroyNotify)g_ptr_array_unref;
    }

    return info->tables;
}

const char *jsc_opcode_at(struct code *bytecode, int64_t offset)
{
    if (offset < 0 || (uint64_t)offset >= bytecode->instructions.size || !is_listing(bytecode))
        return NULL;

    const GPtrArray *names = opcode_names(bytecode);
    unsigned number = bytecode->instructions.data[offset];

    return number && number <= names->len ? names->pdata[number - 1] : NULL;
}

static void append_remark(GArray *locations, const struct js_function *function, const char *remark)
{
    struct js_location location = {
        .function = function,
        .offset = NO_BYTECODE,
        .end_offset = NO_BYTECODE,
        .opcode = string_intern(remark),
    };

    g_array_append_val(locations, location);
}

/* `bytecode` may be NULL. An offset at which no instruction starts is not trusted. */
static void append_bytecode(GArray *locations, const struct js_function *function,
                            struct code *bytecode, int64_t offset)
{
    struct js_location location = {
        .function = function,
        .offset = (int32_t)offset,
        .end_offset = (int32_t)offset,
        .opcode = bytecode ? jsc_opcode_at(bytecode, offset) : NULL,
    };

    G_STATIC_ASSERT(JSC_OFFSET_ENTRY == BYTECODE_OFFSET_ENTRY);
    if (location.opcode)
        g_array_append_val(locations, location);
    else
        append_remark(locations, function,
                      offset == JSC_OFFSET_ENTRY ? REMARK_ENTRY : REMARK_UNKNOWN);
}

static struct jsc_origin find_origin(struct bytes table, int64_t code_offset)
{
    struct jsc_origin origin = {.offset = JSC_OFFSET_UNKNOWN};
    size_t low = 0;
    size_t high = table.size / sizeof(struct jsc_position);

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        struct jsc_position position;
        struct reader reader =
            reader_of(bytes_slice(table, middle * sizeof position, sizeof position));

        reader_copy(&reader, &position, sizeof position);
        if (position.code_offset <= code_offset) {
            origin = position.origin;
            low = middle + 1;
        } else {
            high = middle;
        }
    }

    return origin;
}

/* Appends the inlined frames and leaves the outermost origin. False if the table is wrong. */
static bool locate_inlined(struct code *code, struct jsc_origin *origin, GArray *locations)
{
    static const struct js_function unknown = {.name = "(unknown inlined function)", .url = ""};

    /* A function is inlined after its caller, so the numbers fall on the way out. */
    for (uint32_t limit = code->inlining_count; origin->inlining;) {
        if (origin->inlining > limit)
            return false;

        const struct inlining *inlining = &code->inlinings[origin->inlining - 1];
        struct code *bytecode = inlining->bytecode;
        bool is_known = bytecode && code_info(bytecode)->has_function;

        append_bytecode(locations, is_known ? &code_info(bytecode)->function : &unknown, bytecode,
                        origin->offset);
        limit = origin->inlining - 1;
        memcpy(origin, &inlining->call_position, sizeof *origin);
    }

    return true;
}

static void locate_compiled(struct code *code, int64_t offset, GArray *locations)
{
    const struct js_function *function = &code_info(code)->function;
    struct jsc_origin origin = find_origin(code->positions, offset);
    guint first = locations->len;

    if (locate_inlined(code, &origin, locations)) {
        append_bytecode(locations, function, code->bytecode, origin.offset);
    } else {
        g_array_set_size(locations, first);
        append_remark(locations, function, REMARK_UNKNOWN);
    }
}

void jsc_locate(struct code *code, int64_t offset, GArray *locations)
{
    const struct code_info *info = code_info(code);

    if (code->origin == CODE_BYTECODE)
        append_bytecode(locations, &info->function, code, offset);
    else if (code->positions.size)
        locate_compiled(code, offset, locations);
    else if (info->remark)
        append_remark(locations, &info->function, info->remark);
    else if (code->runtime && !code->runtime->has_origins)
        append_remark(locations, &info->function, REMARK_NEEDS_OPTION);
    else
        append_remark(locations, &info->function, REMARK_NO_TABLE);
}

void jsc_list_bytecode(struct code *bytecode, GArray *locations)
{
    for (size_t offset = 0; offset < bytecode->instructions.size; offset++) {
        if (jsc_opcode_at(bytecode, (int64_t)offset))
            append_bytecode(locations, &code_info(bytecode)->function, bytecode, (int64_t)offset);
    }
}
