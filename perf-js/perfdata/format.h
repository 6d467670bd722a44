/*
 * The layout of a perf.data, after tools/perf/Documentation/perf.data-file-format.txt in Linux.
 * The records that the kernel makes are in <linux/perf_event.h>, except for the newest ones.
 */
#pragma once

#include "base/build_id.h"

#include <linux/perf_event.h>

#define PERF_FILE_MAGIC "PERFILE2"
#define PERF_FILE_MAGIC_BIG_ENDIAN "2ELIFREP"
#define PERF_FILE_MAGIC_SIZE 8
#define PERF_FEATURE_BITS 256

struct perf_file_section {
    uint64_t offset;
    uint64_t size;
};

/* In pipe mode this is the whole header, and records tell the rest. */
struct perf_pipe_header {
    char magic[PERF_FILE_MAGIC_SIZE];
    uint64_t size;
};

struct perf_file_header {
    struct perf_pipe_header start;
    uint64_t attr_entry_size; /* of a perf_event_attr and the section that holds its ids */
    struct perf_file_section attrs;
    struct perf_file_section data;
    struct perf_file_section event_types; /* unused */
    /* For each bit that is set, one perf_file_section follows the data. */
    uint64_t features[PERF_FEATURE_BITS / 64];
};

/* A string in a feature is a 32-bit size, then that many bytes of text and NUL padding. */
enum perf_feature {
    PERF_FEATURE_BUILD_ID = 2,
    PERF_FEATURE_OS_RELEASE = 4,
    PERF_FEATURE_ARCH = 6,
    PERF_FEATURE_CMDLINE = 11,
    PERF_FEATURE_EVENT_DESC = 12,
    PERF_FEATURE_DIR_FORMAT = 24,
};

enum perf_extra_record_type {
    RECORD_CALLCHAIN_DEFERRED = 22, /* from the kernel: a cookie, a count and addresses */

    RECORD_ATTR = 64,           /* an attr and its ids */
    RECORD_TRACING_DATA = 66,   /* the 32-bit size of a payload that follows the record */
    RECORD_BUILD_ID = 67,       /* a perf_build_id_entry */
    RECORD_FINISHED_ROUND = 68, /* perf has emptied each ring once more */
    RECORD_AUXTRACE = 71,       /* the 64-bit size of a payload that follows the record */
    RECORD_EVENT_UPDATE = 78,   /* a kind, an id and a value */
    RECORD_FEATURE = 80,        /* a 64-bit perf_feature and its content */
    RECORD_COMPRESSED = 81,     /* the next piece of one zstd stream of records */
    RECORD_FINISHED_INIT = 82,  /* the state before the recording has been told */
    RECORD_COMPRESSED2 = 83,    /* the same, between its 64-bit size and padding */
};

/* The kernel in the table of build ids. Its mapping has the name of a symbol after this. */
#define KERNEL_PATH "[kernel.kallsyms]"

#define EVENT_UPDATE_NAME 2
#define RECORD_MAX_SIZE UINT16_MAX

#define RECORD_MISC_BUILD_ID_SIZE (1 << 15)    /* perf_build_id_entry.size is valid */
#define RECORD_MISC_LOST_SAMPLES_BPF (1 << 15) /* the user's filter dropped them */

/* Ends a call chain, before the cookie of the record that holds the user part. */
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

/* In branch_sample_type: a 64-bit value for each branch follows the branches. */
#define BRANCH_SAMPLE_COUNTERS (1 << 19)

/* Lies between a perf_event_header and a path. */
struct perf_build_id_entry {
    uint32_t pid;
    uint8_t bytes[BUILD_ID_MAX_SIZE];
    uint8_t size;
    uint8_t reserved[3];
};
