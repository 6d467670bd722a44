/*
 * The jitdump format, version 1, as Linux's tools/perf/Documentation/jitdump-specification.txt
 * defines it. Other writers do not align their records, so a reader must copy these structs out.
 */
#pragma once

#include <stdint.h>

#define JITDUMP_MAGIC 0x4A695444U
#define JITDUMP_VERSION 1U
#define JITDUMP_FLAG_ARCH_TIMESTAMP 1U /* times are the CPU's counter, not CLOCK_MONOTONIC */

struct jitdump_header {
    uint32_t magic;
    uint32_t version;
    uint32_t size;
    uint32_t elf_machine;
    uint32_t padding; /* the agent stores the low half of its log id here */
    uint32_t pid;
    uint64_t time;
    uint64_t flags;
};

enum jitdump_record_type {
    JITDUMP_CODE_LOAD = 0,
    JITDUMP_CODE_MOVE = 1,
    JITDUMP_DEBUG_INFO = 2,
    JITDUMP_CLOSE = 3,
    JITDUMP_UNWINDING_INFO = 4,
};

struct jitdump_record {
    uint32_t type;
    uint32_t size; /* of the whole record; 0 ends the file */
    uint64_t time;
};

/* Followed by the name, with its NUL. The code is the last `size` bytes of the record. */
struct jitdump_code_load {
    struct jitdump_record record;
    uint32_t pid;
    uint32_t tid;
    uint64_t vma;
    uint64_t address;
    uint64_t size;
    uint64_t index;
};

struct jitdump_code_move {
    struct jitdump_record record;
    uint32_t pid;
    uint32_t tid;
    uint64_t vma;
    uint64_t old_address;
    uint64_t new_address;
    uint64_t size;
    uint64_t index;
};
