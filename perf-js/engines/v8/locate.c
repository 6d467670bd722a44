/*
 * Ignition and Sparkplug give a bytecode, whose table gives the source position. The optimising
 * compilers give only the source position, so there the bytecode's table is read backwards. That
 * yields a range: all the bytecodes that have this position.
 */
#include "engines/v8/locate.h"

#include "base/hash.h"
#include "base/text.h"
#include "code/jitdump.h"
#include "engines/v8/bytecode.h"
#include "engines/v8/positions.h"
#include "engines/v8/sparkplug.h"

#define MAX_LISTED_OPCODES 12

/* V8 adds the size of the ELF header that an old perf put before the code. */
#define DEBUG_INFO_BIAS 0x40

/* From `first` to `last` inclusive; both are NULL if it is empty. */
struct instruction_range {
    const struct v8_instruction *first;
    const struct v8_instruction *last;
};

static struct js_location without_bytecode(const struct js_function *function, const char *remark)
{
    return (struct js_location){
        .function = function,
        .offset = NO_BYTECODE,
        .end_offset = NO_BYTECODE,
        .opcode = string_intern(remark),
    };
}

static struct js_location at_entry(const struct js_function *function)
{
    struct js_location location = without_bytecode(function, REMARK_ENTRY);

    location.position = function->position;
    return location;
}

static struct js_location at_bytecode(const struct js_function *function, struct code *bytecode,
                                      int64_t offset)
{
    if (offset == BYTECODE_OFFSET_ENTRY)
        return at_entry(function);
    if (offset < 0)
        return without_bytecode(function, REMARK_UNKNOWN);

    const struct v8_position *entry =
        v8_positions_find(v8_bytecode_of(bytecode)->positions, offset);

    return (struct js_location){
        .function = function,
        .position = script_position(bytecode->script, entry ? entry->script_offset : -1),
        .offset = (int32_t)offset,
        .end_offset = (int32_t)offset,
        .opcode = v8_opcode_at(bytecode, offset),
    };
}

/* The smallest range that holds every bytecode with this position. */
static struct instruction_range range_of_position(struct code *bytecode, int32_t script_offset)
{
    const GArray *positions = v8_bytecode_of(bytecode)->positions;
    const struct v8_position *entries = (const struct v8_position *)positions->data;
    struct instruction_range range = {0};

    for (guint i = 0; i < positions->len; i++) {
        int64_t start = entries[i].code_offset;
        int64_t end = i + 1 < positions->len ? entries[i + 1].code_offset : (int64_t)bytecode->size;

        if (entries[i].script_offset != script_offset || start < 0 ||
            start >= (int64_t)bytecode->size)
            continue;

        if (!range.first)
            range.first = v8_instruction_at(bytecode, start);
        range.last = v8_instruction_at(bytecode, MAX(start, end - 1));
    }

    return range;
}

/*
 * Maglev compiles an innermost loop twice when it peels off the first pass, and gives all of the
 * second copy the position of the loop's end. So that position can mean anything in the loop.
 */
static void widen_to_peeled_loop(struct code *bytecode, struct instruction_range *range)
{
    for (const struct v8_instruction *jump = range->first; jump <= range->last; jump++) {
        const struct v8_instruction *start = v8_instruction_at(bytecode, jump->loop_start);
        const struct v8_instruction *inner = start;

        while (inner && inner < jump && inner->loop_start < 0)
            inner++;
        if (inner == jump)
            range->first = MIN(range->first, start);
    }
}

static void trim_moves(struct instruction_range *range)
{
    while (range->first < range->last && v8_opcode_is_move(range->last->opcode))
        range->last--;
    while (range->first < range->last && v8_opcode_is_move(range->first->opcode))
        range->first++;
}

static const char *list_opcodes(struct instruction_range range)
{
    g_autoptr(GString) list = g_string_new(range.first->opcode);
    unsigned count = 1;

    for (const struct v8_instruction *next = range.first + 1; next <= range.last; next++) {
        if (v8_opcode_is_move(next->opcode))
            continue;
        if (count++ == MAX_LISTED_OPCODES) {
            g_string_append(list, " …");
            break;
        }
        g_string_append_c(list, ' ');
        g_string_append(list, next->opcode);
    }

    return string_intern(list->str);
}

static struct js_location find_position(const struct js_function *function, struct code *bytecode,
                                        int32_t script_offset, enum tier tier)
{
    struct js_location location = without_bytecode(function, REMARK_UNKNOWN);
    struct instruction_range range = range_of_position(bytecode, script_offset);

    if (!range.first && script_offset >= 0 && script_offset == v8_function_start(bytecode))
        return at_entry(function);

    location.position = script_position(bytecode->script, script_offset);
    if (!range.first)
        return location;

    if (tier == TIER_MAGLEV)
        widen_to_peeled_loop(bytecode, &range);
    trim_moves(&range);

    location.offset = range.first->offset;
    location.end_offset = range.last->offset;
    location.opcode = list_opcodes(range);
    return location;
}

/* One position serves many addresses, in each function that it is inlined into. */
static struct js_location at_position(const struct js_function *function, struct code *bytecode,
                                      int32_t script_offset, enum tier tier)
{
    if (!bytecode)
        return without_bytecode(function, REMARK_UNKNOWN);

    /* Other engines' bytecode shares one empty set of tables, which must remember nothing. */
    if (!v8_owns(bytecode))
        return find_position(function, bytecode, script_offset, tier);

    struct v8_bytecode *tables = v8_bytecode_of(bytecode);
    gpointer key = pair_key((uint32_t)script_offset, tier);

    if (!tables->located)
        tables->located = number_table_new(g_free);

    struct js_location *known = g_hash_table_lookup(tables->located, key);
    if (!known) {
        known = g_new(struct js_location, 1);
        *known = find_position(&code_info(bytecode)->function, bytecode, script_offset, tier);
        g_hash_table_insert(tables->located, key, known);
    }

    struct js_location location = *known;

    location.function = function;
    return location;
}

static void append(GArray *locations, struct js_location location)
{
    g_array_append_val(locations, location);
}

/* Appends the inlined frames and leaves the outermost position. False if the table is wrong. */
static bool locate_inlined(struct code *code, struct v8_position *position, GArray *locations)
{
    static const struct js_function unknown = {.name = "(unknown inlined function)", .url = ""};

    /* A function is inlined after its caller, so the ids fall on the way out. */
    for (int64_t limit = code->inlining_count; position->inlining_id != V8_NOT_INLINED;) {
        if (position->inlining_id >= limit)
            return false;

        const struct inlining *inlining = &code->inlinings[position->inlining_id];
        struct code *bytecode =
            inlining->bytecode && v8_owns(inlining->bytecode) ? inlining->bytecode : NULL;

        append(locations, at_position(bytecode ? &code_info(bytecode)->function : &unknown,
                                      bytecode, position->script_offset, code_info(code)->tier));
        limit = position->inlining_id;
        *position = v8_position_unpack(inlining->call_position);
    }

    return true;
}

static void locate_position(struct code *code, struct v8_position position, GArray *locations)
{
    const struct code_info *info = code_info(code);
    guint first = locations->len;

    if (locate_inlined(code, &position, locations)) {
        append(locations,
               at_position(&info->function, code->bytecode, position.script_offset, info->tier));
    } else {
        g_array_set_size(locations, first);
        append(locations, without_bytecode(&info->function, REMARK_UNKNOWN));
    }
}

static void locate_optimized(struct code *code, int64_t offset, GArray *locations)
{
    struct code_info *info = code_info(code);

    if (!info->tables) {
        info->tables = v8_positions_decode(code);
        info->free_tables = (GDestroyNotify)g_array_unref;
    }

    const GArray *positions = info->tables;
    if (!positions->len) {
        append(locations, without_bytecode(&info->function, REMARK_NO_TABLE));
        return;
    }

    const struct v8_position *entry = v8_positions_find(positions, offset);
    if (!entry) {
        append(locations, at_entry(&info->function));
        return;
    }

    /* Maglev puts the slow paths of the whole function after its last entry. */
    bool is_out_of_line =
        info->tier == TIER_MAGLEV &&
        entry == &g_array_index(positions, struct v8_position, positions->len - 1);

    if (is_out_of_line)
        append(locations, without_bytecode(&info->function, REMARK_UNKNOWN));
    else
        locate_position(code, *entry, locations);
}

/*
 * V8's own jitdump has only lines. Sparkplug's are by bytecode offset, which is of no use here. An
 * inlined function's lines appear with no sign of it but their file.
 */
static struct js_location from_debug_info(struct code *code, int64_t offset)
{
    const struct code_info *info = code_info(code);
    struct js_location location = without_bytecode(
        &info->function, info->tier == TIER_SPARKPLUG ? REMARK_NO_TABLE : REMARK_UNKNOWN);
    struct debug_line line;

    if (info->tier != TIER_SPARKPLUG &&
        jitdump_find_line(code->debug_info, (uint64_t)offset + DEBUG_INFO_BIAS, &line) &&
        strcmp(line.file, info->function.url) == 0) {
        location.position = (struct source_position){line.line, line.discriminator};
        location.opcode = string_intern(REMARK_LINE_ONLY);
    }
    return location;
}

void v8_locate(struct code *code, int64_t offset, GArray *locations)
{
    const struct code_info *info = code_info(code);
    const struct js_function *function = &info->function;

    if (code->origin == CODE_BYTECODE)
        append(locations, at_bytecode(function, code, offset));
    else if (info->role == ROLE_TRAMPOLINE)
        append(locations, at_entry(function));
    else if (info->remark)
        append(locations, without_bytecode(function, info->remark));
    else if (code->debug_info.size)
        append(locations, from_debug_info(code, offset));
    else if (info->tier != TIER_SPARKPLUG)
        locate_optimized(code, offset, locations);
    else if (code->bytecode && code->positions.size)
        append(locations,
               at_bytecode(function, code->bytecode, sparkplug_bytecode_offset(code, offset)));
    else
        append(locations, without_bytecode(function, REMARK_NO_TABLE));
}

void v8_locate_deopt(struct code *code, uint64_t position, GArray *locations)
{
    locate_position(code, v8_position_unpack(position), locations);
}

void v8_list_bytecode(struct code *bytecode, GArray *locations)
{
    const GArray *instructions = v8_bytecode_of(bytecode)->instructions;

    for (guint i = 0; i < instructions->len; i++)
        append(locations,
               at_bytecode(&code_info(bytecode)->function, bytecode,
                           g_array_index(instructions, struct v8_instruction, i).offset));
}
