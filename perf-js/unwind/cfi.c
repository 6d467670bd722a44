/* Frame rules from the call-frame information of native code. */
#include "base/x86_64.h"
#include "unwind/frame_rules.h"

#include <dwarf.h>
#include <glib.h>
#include <stdlib.h>

/* The size of the array that dwarf_frame_register wants. */
#define SCRATCH_OPERATIONS 3

static const struct frame_rule unknown = {.kind = FRAME_UNKNOWN};

/* Where a register of the caller is. The CFA is the caller's sp. */
struct location {
    enum {
        LOCATION_OTHER,
        LOCATION_UNDEFINED,
        LOCATION_UNCHANGED,
        LOCATION_SAVED
    } kind;
    int64_t cfa_offset;
};

static struct location locate(Dwarf_Frame *frame, int dwarf_register)
{
    Dwarf_Op scratch[SCRATCH_OPERATIONS];
    Dwarf_Op *operations = NULL;
    size_t count = 0;

    if (dwarf_frame_register(frame, dwarf_register, scratch, &operations, &count) != 0)
        return (struct location){.kind = LOCATION_OTHER};
    if (count == 0)
        return (struct location){.kind = operations ? LOCATION_UNDEFINED : LOCATION_UNCHANGED};
    if (count == 2 && operations[0].atom == DW_OP_call_frame_cfa &&
        operations[1].atom == DW_OP_plus_uconst)
        return (struct location){LOCATION_SAVED, (int64_t)operations[1].number};
    return (struct location){.kind = LOCATION_OTHER};
}

static bool is_saved_at(struct location location, int64_t cfa_offset)
{
    return location.kind == LOCATION_SAVED && location.cfa_offset == cfa_offset;
}

/*
 * Linkers describe all the stubs of a PLT with one expression, since each pushes a word at the
 * same place: CFA = sp + 8 + (((ip & 15) >= THRESHOLD) << 3).
 */
static bool evaluate_plt(const Dwarf_Op *operations, size_t count, uint64_t address,
                         int64_t *sp_offset)
{
    enum {
        THRESHOLD_INDEX = 4,
        STUB_SIZE = 16
    };
    static const uint8_t pattern[] = {
        DW_OP_breg7, DW_OP_breg16, DW_OP_lit15, DW_OP_and,  DW_OP_lit0,
        DW_OP_ge,    DW_OP_lit3,   DW_OP_shl,   DW_OP_plus,
    };

    if (count != G_N_ELEMENTS(pattern))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (i != THRESHOLD_INDEX && operations[i].atom != pattern[i])
            return false;
    }

    unsigned threshold = operations[THRESHOLD_INDEX].atom - DW_OP_lit0;
    *sp_offset = (int64_t)operations[0].number + (address % STUB_SIZE >= threshold ? WORD_SIZE : 0);
    return threshold < STUB_SIZE;
}

/* For CFA = sp + `cfa`. */
static struct frame_rule rule_from_sp(int64_t cfa, struct location saved_fp)
{
    if (cfa < WORD_SIZE || cfa > INT32_MAX || saved_fp.kind == LOCATION_OTHER ||
        saved_fp.cfa_offset > 0 || saved_fp.cfa_offset < -INT32_MAX)
        return unknown;

    /*
     * Compilers do not note a pop, so an epilogue's rule still names the slot, which is below sp by
     * then and in no copy of the stack. Leaf code that saves fp below sp is all but unknown.
     */
    int64_t fp_offset = cfa + saved_fp.cfa_offset;
    bool on_stack = saved_fp.kind == LOCATION_SAVED && fp_offset >= 0;

    return (struct frame_rule){
        .kind = FRAME_ON_STACK,
        .return_offset = (int32_t)(cfa - WORD_SIZE),
        .frame_pointer_offset = on_stack ? (int32_t)fp_offset : FRAME_POINTER_UNTOUCHED,
    };
}

static struct frame_rule rule_from_frame(Dwarf_Frame *frame, uint64_t address)
{
    bool is_signal = false;
    int return_column = dwarf_frame_info(frame, NULL, NULL, &is_signal);

    if (is_signal)
        return (struct frame_rule){.kind = FRAME_SIGNAL};

    struct location return_address = locate(frame, return_column);
    if (return_address.kind == LOCATION_UNDEFINED)
        return (struct frame_rule){.kind = FRAME_OUTERMOST};

    Dwarf_Op *cfa = NULL;
    size_t count = 0;
    if (!is_saved_at(return_address, -WORD_SIZE) || dwarf_frame_cfa(frame, &cfa, &count) != 0)
        return unknown;

    struct location saved_fp = locate(frame, DWARF_REGISTER_FP);
    int64_t offset = 0;
    if (evaluate_plt(cfa, count, address, &offset))
        return rule_from_sp(offset, saved_fp);
    if (count != 1 || cfa->atom != DW_OP_bregx)
        return unknown;

    offset = (int64_t)cfa->number2;
    if (cfa->number == DWARF_REGISTER_SP)
        return rule_from_sp(offset, saved_fp);
    if (cfa->number == DWARF_REGISTER_FP && offset == FRAME_CALLER_SP_OFFSET &&
        is_saved_at(saved_fp, -FRAME_CALLER_SP_OFFSET))
        return (struct frame_rule){.kind = FRAME_BUILT};
    return unknown;
}

struct frame_rule frame_rule_from_cfi(Dwarf_CFI *cfi, uint64_t address)
{
    Dwarf_Frame *frame = NULL;

    if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame) != 0)
        return unknown;

    struct frame_rule rule = rule_from_frame(frame, address);
    free(frame);
    return rule;
}
