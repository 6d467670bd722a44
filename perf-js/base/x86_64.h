/* Facts about x86-64 under Linux: register numbers, and the layouts of frames. */
#pragma once

#define WORD_SIZE 8
#define CACHE_LINE_SIZE 64

/* perf's numbers, which are the bits of a sample's register mask (asm/perf_regs.h). */
enum {
    REGISTER_AX,
    REGISTER_BX,
    REGISTER_CX,
    REGISTER_DX,
    REGISTER_SI,
    REGISTER_DI,
    REGISTER_FP,
    REGISTER_SP,
    REGISTER_IP,
    REGISTER_FLAGS,
    REGISTER_CS,
    REGISTER_SS,
    REGISTER_DS,
    REGISTER_ES,
    REGISTER_FS,
    REGISTER_GS,
    REGISTER_R8,
    REGISTER_R9,
    REGISTER_R10,
    REGISTER_R11,
    REGISTER_R12,
    REGISTER_R13,
    REGISTER_R14,
    REGISTER_R15,
    REGISTER_COUNT,
};

/* The numbers in call-frame information, from the System V ABI. */
enum {
    DWARF_REGISTER_FP = 6,
    DWARF_REGISTER_SP = 7,
};

/* What a frame pointer points at. */
enum {
    FRAME_CALLER_FP_OFFSET = 0,
    FRAME_RETURN_OFFSET = 8,
    FRAME_CALLER_SP_OFFSET = 16,
};

/* The interrupted registers in the ucontext_t that sp points at in a signal's trampoline. */
enum {
    SIGNAL_CONTEXT_FP_OFFSET = 120,
    SIGNAL_CONTEXT_SP_OFFSET = 160,
    SIGNAL_CONTEXT_IP_OFFSET = 168,
};
