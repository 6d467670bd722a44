/* Builds perf.data files for the reader's tests, and reads them back. */
#pragma once

#include "perfdata/format.h"
#include "perfdata/perfdata.h"

#include <setjmp.h>
#include <stdarg.h>

/* cmocka has a fail() of its own, and needs the headers above. */
#include <cmocka.h>

#define WORDS(...) (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__})
#define PAIR(low, high) ((uint64_t)(high) << 32 | (low))

#define BUILT_PID 7
#define BUILT_TID 8
#define BUILT_THREAD PAIR(BUILT_PID, BUILT_TID)
#define BUILT_FIRST_ID 100 /* each attr has one id, counted from here */

/* A cpu-clock whose samples start with an ip, a thread and a time. */
struct perf_event_attr built_attr(uint64_t more_fields);

void put_record(GByteArray *records, uint32_t type, uint16_t misc, const void *body, size_t size);
void put_sample(GByteArray *records, uint64_t ip, uint64_t time);
void put_round(GByteArray *records);

/* Gives the records as one zstd stream, in records of `type` that hold `piece_size` bytes each. */
GByteArray *build_compressed(const GByteArray *records, uint32_t type, size_t piece_size);

struct built_file {
    const struct perf_event_attr *attrs;
    size_t attr_count; /* 0 means 1 */
    size_t attr_size;  /* 0 means this build's */
    const GByteArray *records;
    bool is_pipe_mode;
    enum perf_feature feature; /* 0 for none */
    struct bytes feature_content;
};

GByteArray *build_file(struct built_file file);

/* All that reading a recording gave. The events' pointers are not valid; `text` has their content.
 */
struct outcome {
    GArray *events;
    GString *text; /* a line for each event */
    GString *source_names;
    char *warnings; /* one a line */
    char *error;    /* "" if none */
    uint64_t sample_records;
};

struct outcome *read_path(const char *path);
struct outcome *read_content(const void *content, size_t size);
struct outcome *read_built(struct built_file file);
void outcome_free(struct outcome *outcome);

typedef struct outcome Outcome;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcome, outcome_free)

#define EVENT_AT(outcome, index) g_array_index((outcome)->events, struct event, index)

void assert_contains(const char *text, const char *part);

/* Asserts that there was no error or warning, and that the events' lines are `text`. */
void assert_clean(const struct outcome *outcome, const char *text);
