/* The typed events of a recording. Their pointers are valid until the next event is read. */
#pragma once

#include "base/build_id.h"
#include "base/reader.h"

#define KERNEL_PID UINT32_MAX /* owns the kernel's mappings */

enum event_type {
    EVENT_SAMPLE,
    EVENT_MAPPING,
    EVENT_NAME,     /* a thread got a name, perhaps through exec */
    EVENT_FORK,     /* a new thread, or a new process if pid != parent_pid */
    EVENT_EXIT,     /* a thread ended */
    EVENT_LOST,     /* each lost record is counted once, however perf reported it */
    EVENT_THROTTLE, /* the kernel paused sampling */
    EVENT_SWITCH,   /* a thread got or left a CPU */
};

struct sample_event {
    uint32_t source; /* an index for perfdata_source() */
    uint64_t ip;
    uint64_t period; /* never 0 */
    bool in_kernel;

    /* Call chains as 64-bit addresses, innermost first, without perf's context markers. */
    struct bytes kernel_chain;
    struct bytes user_chain;
    bool has_user_chain; /* one was asked for, though it may be empty */
    bool chain_is_cut;   /* it has as many entries as the kernel allows */

    /* One 64-bit value for each bit of the mask. The mask is 0 if the sample has none. */
    uint64_t register_mask;
    struct bytes registers;

    struct bytes stack; /* the valid part of the user stack, from the stack pointer up */
    struct bytes raw;   /* a tracepoint's payload */
    uint64_t address;   /* PERF_SAMPLE_ADDR, or 0 */
    uint64_t weight;    /* PERF_SAMPLE_WEIGHT, or 0 */
};

struct mapping_event {
    uint64_t start;
    uint64_t size;
    uint64_t file_offset;
    const char *path;
    bool executable;
    /* From the record, or else from the file's table. */
    struct build_id build_id;
    /* Both are 0 if the record has none. */
    uint64_t inode;
    uint64_t inode_generation;
};

struct event {
    enum event_type type;
    uint64_t time; /* 0 if the record has none, or tells of the state before the recording */
    uint32_t pid;
    uint32_t tid;

    union {
        struct sample_event sample;
        struct mapping_event mapping;
        struct {
            const char *text;
            bool is_exec;
        } name;
        struct {
            uint32_t parent_pid;
            uint32_t parent_tid;
        } fork;
        struct {
            uint64_t count;
        } lost;
        struct {
            bool is_out;
            bool is_preempted;
        } context_switch;
    };
};
