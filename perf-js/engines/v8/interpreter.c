/*
 * Ignition keeps the bytecode object and the offset in two registers, and saves the offset in the
 * frame only before a call. Neither is always current, so each candidate is checked against the
 * opcode that the running handler is for.
 */
#include "engines/v8/interpreter.h"

#include "base/x86_64.h"
#include "engines/v8/bytecode.h"

#define REGISTER_BYTECODE_ARRAY REGISTER_R12
#define REGISTER_BYTECODE_OFFSET REGISTER_R9

/* Slots below the frame pointer. */
#define SLOT_CONTEXT_OR_FRAME_TYPE 8
#define SLOT_BYTECODE_ARRAY 32
#define SLOT_BYTECODE_OFFSET 40

#define HEAP_OBJECT_TAG 1
#define SMI_SHIFT 32

struct bytecode_place {
    struct code *code;
    uint64_t address; /* of the first bytecode */
};

/* Stored offsets count from the tagged pointer, and not from the first bytecode. */
static int64_t offset_bias(const struct runtime *runtime)
{
    return (int64_t)runtime->bytecode_header_size - HEAP_OBJECT_TAG;
}

static struct bytecode_place find_object(struct image *image, uint64_t tagged)
{
    uint64_t address = tagged + (uint64_t)offset_bias(image_runtime(image));
    int64_t offset = 0;
    struct code *code = address_map_find_code(image_addresses(image), address, &offset);

    if (!code || code->origin != CODE_BYTECODE || offset != 0)
        return (struct bytecode_place){0};
    return (struct bytecode_place){code, address};
}

static bool read_slot(const struct interpreted_frame *frame, uint64_t slot, uint64_t *value)
{
    return frame->frame_pointer &&
           thread_state_word(frame->state, frame->frame_pointer - slot, value);
}

static bool read_register(const struct interpreted_frame *frame, int number, uint64_t *value)
{
    return frame->is_innermost && frame->handler &&
           thread_state_register(frame->state, number, value);
}

static struct bytecode_place find_function(const struct interpreted_frame *frame)
{
    struct code *known = frame->trampoline ? frame->trampoline->bytecode : NULL;
    uint64_t tagged = 0;

    if (read_slot(frame, SLOT_BYTECODE_ARRAY, &tagged))
        return find_object(frame->image, tagged);
    if (known)
        return (struct bytecode_place){
            known, address_map_code_address(image_addresses(frame->image), known)};
    if (read_register(frame, REGISTER_BYTECODE_ARRAY, &tagged))
        return find_object(frame->image, tagged);
    return (struct bytecode_place){0};
}

static bool is_short_star(const char *opcode)
{
    return g_str_has_prefix(opcode, "Star") && g_ascii_isdigit(opcode[strlen("Star")]);
}

static bool handler_runs(struct code *handler, const char *opcode)
{
    const char *handled = code_info(handler)->opcode;

    if (!opcode || opcode == handled)
        return opcode != NULL;
    return is_short_star(opcode) && (is_short_star(handled) || strcmp(handled, "ShortStar") == 0);
}

/* The handler of a prefix only dispatches to that of the opcode after it. */
static bool is_prefix_handler(struct code *handler)
{
    return g_str_has_suffix(code_info(handler)->opcode, "Wide");
}

/* A handler ends by advancing the register, and also runs a short Star that follows it. */
static int64_t offset_from_register(const struct interpreted_frame *frame, struct code *code)
{
    uint64_t biased = 0;

    if (!read_register(frame, REGISTER_BYTECODE_OFFSET, &biased) || biased > INT32_MAX)
        return BYTECODE_OFFSET_UNKNOWN;

    int64_t offset = (int64_t)biased - offset_bias(code->runtime);
    const struct v8_instruction *current = v8_instruction_at(code, offset);

    if (!current)
        return handler_runs(frame->handler, v8_opcode_at(code, offset)) ? offset
                                                                        : BYTECODE_OFFSET_UNKNOWN;
    if (handler_runs(frame->handler, current->opcode) || is_prefix_handler(frame->handler))
        return current->offset;

    while (current->offset > 0) {
        current--;
        if (handler_runs(frame->handler, current->opcode))
            return current->offset;
        if (!is_short_star(current->opcode))
            break;
    }
    return BYTECODE_OFFSET_UNKNOWN;
}

static int64_t offset_from_slot(const struct interpreted_frame *frame, struct code *code)
{
    uint64_t smi = 0;

    if (!read_slot(frame, SLOT_BYTECODE_OFFSET, &smi) || (uint32_t)smi)
        return BYTECODE_OFFSET_UNKNOWN;

    int64_t offset = (int64_t)(smi >> SMI_SHIFT) - offset_bias(code->runtime);
    if (offset < BYTECODE_OFFSET_ENTRY || offset >= (int64_t)code->size)
        return BYTECODE_OFFSET_UNKNOWN;
    if (frame->handler && !handler_runs(frame->handler, v8_opcode_at(code, offset)))
        return BYTECODE_OFFSET_UNKNOWN;
    return offset;
}

static int64_t only_offset_for_handler(struct code *handler, struct code *code)
{
    const GArray *instructions = v8_bytecode_of(code)->instructions;
    int64_t offset = BYTECODE_OFFSET_UNKNOWN;

    for (guint i = 0; i < instructions->len; i++) {
        const struct v8_instruction *instruction =
            &g_array_index(instructions, struct v8_instruction, i);

        if (!handler_runs(handler, instruction->opcode))
            continue;
        if (offset != BYTECODE_OFFSET_UNKNOWN)
            return BYTECODE_OFFSET_UNKNOWN;
        offset = instruction->offset;
    }

    return offset;
}

static int64_t find_offset(const struct interpreted_frame *frame, struct code *code)
{
    if (!frame->handler)
        return frame->is_innermost ? BYTECODE_OFFSET_ENTRY : offset_from_slot(frame, code);

    int64_t offset = offset_from_register(frame, code);

    if (offset == BYTECODE_OFFSET_UNKNOWN)
        offset = offset_from_slot(frame, code);
    if (offset == BYTECODE_OFFSET_UNKNOWN)
        offset = only_offset_for_handler(frame->handler, code);
    return offset;
}

uint64_t v8_find_bytecode(const struct interpreted_frame *frame)
{
    const struct runtime *runtime = image_runtime(frame->image);
    uint64_t context = 0;

    /* To call the runtime before it has made the function's frame, it makes one of another type. */
    if (read_slot(frame, SLOT_CONTEXT_OR_FRAME_TYPE, &context) && !(context & HEAP_OBJECT_TAG))
        return BYTECODE_ADDRESS_NO_FRAME;

    if (!runtime || !runtime->bytecode_header_size)
        return BYTECODE_ADDRESS_UNKNOWN;

    struct bytecode_place place = find_function(frame);
    if (!place.address)
        return BYTECODE_ADDRESS_UNKNOWN;
    return place.address + (uint64_t)find_offset(frame, place.code);
}

uint64_t v8_find_frame_owner(const struct interpreted_frame *frame, struct code *borrower)
{
    uint64_t context = 0;

    if (code_info(borrower)->is_continuation) {
        uint64_t bytecode = v8_find_bytecode(frame);

        return bytecode == BYTECODE_ADDRESS_NO_FRAME ? 0 : bytecode;
    }

    if (!g_str_has_suffix(code_info(borrower)->name, "BaselineLeaveFrame") ||
        !image_runtime(frame->image) || !read_slot(frame, SLOT_CONTEXT_OR_FRAME_TYPE, &context) ||
        !(context & HEAP_OBJECT_TAG))
        return 0;

    const struct code *bytecode = find_function(frame).code;
    return bytecode && bytecode->baseline
               ? address_map_code_address(image_addresses(frame->image), bytecode->baseline)
               : 0;
}
