/*
 * What the side log holds for JavaScriptCore's bytecode. docs/formats.md describes it.
 *
 * A SIDE_BYTECODE record stands for one CodeBlock. Its `positions` are the names of the opcodes
 * that it uses, each ending in a newline. Its `bytes` have one byte for each byte of bytecode: the
 * number of a name, from 1, where an instruction starts, and otherwise 0.
 */
#pragma once

#include <stdint.h>

#define JSC_BYTECODE_NAME_PREFIX "JSC-LLInt: "

/*
 * Frames point to a CodeBlock, which is smaller than its bytecode, so the bytecode is logged at an
 * address that no memory can have: each CodeBlock gets a slot of its own above user space.
 */
#define JSC_CODE_BLOCK_SHIFT 7 /* a CodeBlock has more than 128 bytes */
#define JSC_SLOT_SHIFT 22
#define JSC_SLOTS_START (UINT64_C(1) << 62)
#define JSC_SLOT_MARGIN 16 /* for the addresses before the first bytecode */
#define JSC_MAX_BYTECODE_SIZE ((UINT32_C(1) << JSC_SLOT_SHIFT) - JSC_SLOT_MARGIN)

/* The address of a CodeBlock's first bytecode, or 0 if no CodeBlock can lie there. */
static inline uint64_t jsc_bytecode_address(uint64_t code_block)
{
    uint64_t slot = code_block >> JSC_CODE_BLOCK_SHIFT;

    if (!slot || slot >= JSC_SLOTS_START >> JSC_SLOT_SHIFT)
        return 0;
    return JSC_SLOTS_START + (slot << JSC_SLOT_SHIFT) + JSC_SLOT_MARGIN;
}

/* In place of a bytecode offset. */
#define JSC_OFFSET_ENTRY (-1)
#define JSC_OFFSET_UNKNOWN (-2)

/* Where machine code came from. As a call position, it is read as one 64-bit number. */
struct jsc_origin {
    int32_t offset;    /* of a bytecode */
    uint32_t inlining; /* from 1; 0 for the code's own function */
};

/* The `positions` of a SIDE_ORIGINS record. Each holds until the next, whose offset is higher. */
struct jsc_position {
    uint32_t code_offset;
    struct jsc_origin origin;
};
