/*
 * What sets a perf.data from `perf-js record` apart. perf reads it like any other.
 *
 * Its user call chains are already unwound: each is a chain as unwind/chain.h describes it. A
 * sample's weight field is the nanoseconds that unwinding took, and its address field is the word
 * on top of the stack if that points at code, or else 0.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* Each attr's sig_data, which means nothing to perf here, holds a signature, version and flags. */
#define OWN_SIGNATURE UINT64_C(0x706572666a73) /* "perfjs" */
#define OWN_SIGNATURE_SHIFT 16
#define OWN_VERSION 1U
#define OWN_VERSION_SHIFT 8

enum own_flag {
    OWN_TIMER_SAMPLER = 1 << 0, /* the samples are from the agent's timers */
    OWN_OFF_CPU = 1 << 1,       /* each sample is a thread blocking; its address field says why */
    OWN_DELAYED = 1 << 2,       /* what came before the first sample was a warm-up */
};

/* A feature section with the symbols that the samples need; code/saved_symbols.h has its layout. */
#define PERF_FEATURE_OWN_SYMBOLS 255

static inline uint64_t own_sig_data(unsigned flags)
{
    return OWN_SIGNATURE << OWN_SIGNATURE_SHIFT | OWN_VERSION << OWN_VERSION_SHIFT | flags;
}

/* 0 if the attr is not ours. */
static inline unsigned own_version(const struct perf_event_attr *attr)
{
    bool is_signed = attr->sig_data >> OWN_SIGNATURE_SHIFT == OWN_SIGNATURE;

    return is_signed ? (uint8_t)(attr->sig_data >> OWN_VERSION_SHIFT) : 0;
}

static inline bool own_has_flag(const struct perf_event_attr *attr, enum own_flag flag)
{
    return own_version(attr) && (attr->sig_data & flag);
}

/* Why a thread blocked. */
struct block_reason {
    int32_t system_call; /* its x86-64 number, or -1 */
    char state;          /* the task's, as ps shows it: 'S', 'D', 'T' */
};

static inline uint64_t block_reason_pack(struct block_reason reason)
{
    return (uint64_t)(uint8_t)reason.state << 32 | (uint32_t)reason.system_call;
}

static inline struct block_reason block_reason_unpack(uint64_t address)
{
    return (struct block_reason){(int32_t)(uint32_t)address, (char)(address >> 32)};
}
