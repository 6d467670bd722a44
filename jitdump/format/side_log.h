/*
 * The side log: what the agent knows and a jitdump cannot hold. docs/formats.md describes it.
 *
 * A header is followed by records in time order, each aligned to 8 bytes. A record's size is
 * stored last, so a size of 0 is the end of the log, also after SIGKILL or while it is growing.
 * Readers skip types that they do not know. Numbers are little-endian and times are
 * CLOCK_MONOTONIC nanoseconds. Text is UTF-8 and has no NUL terminator.
 */
#pragma once

#include <stdint.h>

#define SIDE_LOG_MAGIC "PERFJSLG"
#define SIDE_LOG_VERSION 1U
#define SIDE_LOG_ALIGNMENT 8U

/*
 * Pids repeat, so each process image draws a random id. Its side log is DIR/perfjs-ID.log, with
 * the id as 16 hexadecimal digits. Its jitdump is DIR/jit-PID.dump, the only name that perf
 * accepts, or DIR/ID/jit-PID.dump if that was taken.
 */
#define SIDE_LOG_PREFIX "perfjs-"
#define SIDE_LOG_SUFFIX ".log"
#define LOG_ID_FORMAT "%016lx"

/*
 * The folder is $PERFJS_DIR, or else this one, with the user's id, under $TMPDIR or /tmp. It must
 * not start with "perf-": perf takes any such path in /tmp for a symbol map.
 */
#define LOG_FOLDER_VARIABLE "PERFJS_DIR"
#define DEFAULT_LOG_FOLDER_FORMAT "perfjs-%u"

/*
 * A clock marker is an executable mapping of a memfd named "perfjs:ID:DIR" (DIR is empty if it is
 * too long). Its offset in pages is the time, modulo 2^50. The kernel stamps the mapping with the
 * recording's clock, which relates the two clocks and tells which log belongs to which process.
 *
 * No record that adds or moves code is written more than CLOCK_MARKER_INTERVAL after the latest
 * marker, and each full collection ends with a marker. So a recording that has only seen the
 * latest marker's mapping can replay the log up to the next SIDE_MARKER: no address changes its
 * owner in between.
 */
#define CLOCK_MARKER_PREFIX "perfjs:"
#define CLOCK_MARKER_TIME_MASK ((UINT64_C(1) << 50) - 1)
#define CLOCK_MARKER_PAGE_SHIFT 12
#define CLOCK_MARKER_INTERVAL UINT64_C(100000000)

struct side_log_header {
    char magic[8];
    uint32_t version;
    uint32_t size; /* of this header */
    uint64_t id;
    uint64_t time; /* equal to the time in the jitdump's header */
    uint32_t pid;  /* as the process itself sees it */
    uint32_t reserved;
    uint64_t stop_time;  /* if not 0, records from this time on were dropped */
    uint32_t stop_errno; /* why */
    uint32_t reserved2;
};

enum side_record_type {
    SIDE_ENGINE = 1,
    SIDE_NOTE = 2,
    SIDE_MARKER = 3, /* a bare side_record, whose time is the marker's */
    SIDE_ISOLATE = 4,
    SIDE_OPCODES = 5,
    SIDE_SCRIPT = 6,
    SIDE_BYTECODE = 7,
    SIDE_CODE = 8,
    SIDE_MOVE = 9,
    SIDE_GC = 10,
    SIDE_DEOPT = 11,
    SIDE_DEOPTS_OFF = 12, /* a bare side_record: deoptimisations are not being logged */
    SIDE_ORIGINS = 13,
};

struct side_record {
    uint32_t size; /* of the whole record, with its padding */
    uint32_t type;
    uint64_t time;
};

/* A variable part of a record. A part that is missing has size 0. */
struct side_blob {
    uint32_t offset; /* from the start of the record */
    uint32_t size;
};

/* Comes before all code. */
struct side_engine {
    struct side_record record;
    struct side_blob name;      /* "V8" */
    struct side_blob version;   /* "13.6.233.17-node.49" */
    struct side_blob dump_path; /* of the jitdump, relative to the log's folder */
    /* From an untagged bytecode object to its first bytecode; 0 if unknown. */
    uint32_t bytecode_header_size;
    uint32_t logs_code_late; /* 1 if code can run before its record is written */
};

/* A feature that the agent turned off and why, as one sentence for the user. */
struct side_note {
    struct side_record record;
    struct side_blob text;
};

struct side_isolate {
    struct side_record record;
    uint32_t index; /* from 0, in order of creation */
    uint32_t tid;   /* as the process itself sees it */
};

struct side_opcodes {
    struct side_record record;
    struct side_blob names; /* in opcode order, each ending in a newline */
    struct side_blob sizes; /* a row of bytes for each of the three operand widths */
};

/*
 * Scripts, bytecode and machine code share one sequence of ids, which counts from 1 without gaps
 * in the order of their records. Id 0 means unknown. A record refers only to earlier ids. The
 * agent's memory is bounded, so it may describe one object again under a new id.
 */
struct side_script {
    struct side_record record;
    uint32_t id;
    uint32_t isolate;      /* its index */
    uint32_t engine_id;    /* the engine's number for the script, unique in the isolate */
    int32_t line_offset;   /* added to each line, as for vm.Script */
    int32_t column_offset; /* added to each column of the first line */
    uint32_t length;       /* of its text in UTF-16 units; 0 if the text was not read */
    struct side_blob name;
    struct side_blob line_ends;  /* uint32_t: the UTF-16 offset at which each line ends */
    struct side_blob source_url; /* from a sourceURL comment */
    uint64_t fingerprint;        /* see script_source.h */
    uint64_t spool_offset;
    uint32_t spool_unit_size; /* 0 if the text is not in the spool */
    uint32_t reserved;
};

struct side_bytecode {
    struct side_record record;
    uint32_t id;
    uint32_t script;
    uint64_t address;      /* of the first bytecode */
    struct side_blob name; /* as the engine gives it; missing if only ever seen inlined */
    struct side_blob bytes;
    struct side_blob positions; /* the engine's table from bytecode offset to script offset */
};

enum side_code_kind {
    SIDE_CODE_OTHER = 0, /* or not known: only the name tells */
    SIDE_CODE_TRAMPOLINE = 1,
    SIDE_CODE_BASELINE = 2,
    SIDE_CODE_MID_TIER = 3,
    SIDE_CODE_OPTIMIZED = 4,
};

/* What an inlining id stands for. */
struct side_inlining {
    uint64_t call_position; /* as in a position table: it holds the caller's own inlining id */
    uint32_t bytecode;      /* of the inlined function */
    uint32_t reserved;
};

struct side_code {
    struct side_record record;
    uint32_t id; /* also its index in the jitdump */
    uint32_t kind;
    uint32_t script;
    uint32_t bytecode; /* of its function */
    uint64_t address;
    uint64_t size;
    uint64_t dump_offset; /* of its instructions in the jitdump; 0 if they are not there */
    struct side_blob name;
    /* Baseline code: the machine-code length of each bytecode. Otherwise a position table. */
    struct side_blob positions;
    struct side_blob inlinings; /* side_inlining, by inlining id; aligned to 8 bytes */

    /* From an engine's own jitdump. */
    struct side_blob debug_info; /* its DEBUG_INFO record, without the record's header */
    uint64_t start_time;         /* from when it could run; 0 means the record's time */
};

struct side_origin_inlining {
    uint64_t call_position;
    uint64_t bytecode_address; /* of the inlined function */
};

/*
 * The tables for the next SIDE_CODE record at an address, from an engine that gives them apart from
 * the code. A bytecode's address stands for the latest SIDE_BYTECODE record that has it.
 */
struct side_origins {
    struct side_record record;
    uint64_t address;
    uint64_t bytecode_address;
    struct side_blob positions;
    struct side_blob inlinings; /* side_origin_inlining */
};

/* Bytecode or machine code has moved. It need not have been logged. */
struct side_move {
    struct side_record record;
    uint64_t old_address;
    uint64_t new_address;
    uint64_t size;
};

enum side_gc_kind {
    SIDE_GC_MINOR = 0,
    SIDE_GC_MAJOR = 1,
};

/* A collection's pause, which ended at the record's time. */
struct side_gc {
    struct side_record record;
    uint64_t start_time;
    uint32_t isolate;
    uint32_t kind;
};

enum side_deopt_kind {
    SIDE_DEOPT_EAGER = 0, /* a check in the code failed */
    SIDE_DEOPT_LAZY = 1,  /* the code was invalidated while it was waiting for a call to return */
};

/* A frame has left optimised code. */
struct side_deopt {
    struct side_record record;
    uint64_t exit_address; /* a return address in that code */
    uint64_t position;     /* as in a position table */
    uint32_t kind;
    uint32_t reserved;
    struct side_blob reason;
};
