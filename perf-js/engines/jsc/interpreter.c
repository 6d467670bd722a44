/*
 * LLInt runs in the function's own frame, which points to the CodeBlock. It keeps the offset in a
 * register, and saves it in the frame before a call. Neither is always current, so each is checked
 * against the opcode that the running handler is for.
 */
#include "engines/jsc/interpreter.h"

#include "base/x86_64.h"
#include "engines/jsc/listing.h"
#include "format/jsc_listing.h"

#define REGISTER_BYTECODE_OFFSET REGISTER_R8

/* Slots above the frame pointer. The call site is the high half of its word. */
#define SLOT_CODE_BLOCK 16
#define SLOT_CALL_SITE 32
#define CALL_SITE_SHIFT 32

#define MAX_INSTRUCTION_SIZE 64

static bool runs(const char *opcode, struct code *bytecode, int64_t offset)
{
    const char *listed = jsc_opcode_at(bytecode, offset);

    /* The handler of a prefix only dispatches to that of the opcode after it. */
    return listed && (strcmp(listed, opcode) == 0 || g_str_has_prefix(opcode, "wide"));
}

/* A handler ends by advancing the register to the next instruction. */
static int64_t offset_from_register(const struct interpreted_frame *frame, const char *opcode,
                                    struct code *bytecode)
{
    uint64_t value = 0;

    if (!frame->is_innermost ||
        !thread_state_register(frame->state, REGISTER_BYTECODE_OFFSET, &value) ||
        value >= bytecode->size)
        return BYTECODE_OFFSET_UNKNOWN;

    int64_t offset = (int64_t)value;
    if (runs(opcode, bytecode, offset))
        return offset;
    if (!jsc_opcode_at(bytecode, offset))
        return BYTECODE_OFFSET_UNKNOWN;

    int64_t before = offset - 1;
    while (before > 0 && offset - before < MAX_INSTRUCTION_SIZE && !jsc_opcode_at(bytecode, before))
        before--;
    return runs(opcode, bytecode, before) ? before : BYTECODE_OFFSET_UNKNOWN;
}

static int64_t offset_from_slot(const struct interpreted_frame *frame, const char *opcode,
                                struct code *bytecode)
{
    uint64_t word = 0;

    if (!thread_state_word(frame->state, frame->frame_pointer + SLOT_CALL_SITE, &word))
        return BYTECODE_OFFSET_UNKNOWN;

    int64_t offset = (int64_t)(word >> CALL_SITE_SHIFT);
    return runs(opcode, bytecode, offset) ? offset : BYTECODE_OFFSET_UNKNOWN;
}

static int64_t find_offset(const struct interpreted_frame *frame, const char *opcode,
                           struct code *bytecode)
{
    if (!opcode)
        return BYTECODE_OFFSET_ENTRY;

    int64_t offset = offset_from_register(frame, opcode, bytecode);
    return offset != BYTECODE_OFFSET_UNKNOWN ? offset : offset_from_slot(frame, opcode, bytecode);
}

uint64_t jsc_find_bytecode(const struct interpreted_frame *frame)
{
    const char *opcode = code_info(frame->trampoline)->opcode;
    uint64_t code_block = 0;
    int64_t start = 0;

    /* Until a prologue has stored the CodeBlock, the slot may hold that of an earlier call. */
    if (!opcode && frame->is_innermost)
        return BYTECODE_ADDRESS_NO_FRAME;

    if (!frame->frame_pointer ||
        !thread_state_word(frame->state, frame->frame_pointer + SLOT_CODE_BLOCK, &code_block))
        return BYTECODE_ADDRESS_UNKNOWN;

    uint64_t address = jsc_bytecode_address(code_block);
    struct code *bytecode =
        address ? address_map_find_code(image_addresses(frame->image), address, &start) : NULL;

    if (!bytecode || bytecode->origin != CODE_BYTECODE || start != 0)
        return BYTECODE_ADDRESS_UNKNOWN;
    return address + (uint64_t)find_offset(frame, opcode, bytecode);
}
