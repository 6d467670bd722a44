/* Which of a recording's samples a profile is to hold. */
#pragma once

#include "base/error.h"
#include "perfdata/perfdata.h"

/* A time on the recording's clock, or counted from its first sample. */
struct time_bound {
    uint64_t ns;
    bool is_relative;
};

/* All zeros select everything. */
struct filter {
    uint32_t pid;
    uint32_t tid;
    const char *event;
    struct time_bound start;
    struct time_bound end; /* inclusive */
    bool has_end;
};

/* Reads "START,END" in seconds. Either may be left out, or start with + to be relative. */
bool filter_parse_times(struct filter *filter, const char *text, GError **error);

/* Picks the event source that the filter names, or else the one that best shows CPU time. */
bool filter_choose_source(const struct filter *filter, const struct perfdata *data, size_t *source,
                          GError **error);

/* Whether a source counts with the chosen one: a hybrid CPU has one for each kind of core. */
bool filter_accepts_source(const struct filter *filter, const struct event_source *chosen,
                           const struct event_source *source);

/* Whether it selects by process, thread or time. */
bool filter_narrows_samples(const struct filter *filter);
bool filter_has_times(const struct filter *filter);

bool filter_accepts_thread(const struct filter *filter, uint32_t pid, uint32_t tid);

/* The part of a recording that counts, inclusive. */
struct time_window {
    uint64_t start;
    uint64_t end;
};

struct time_window filter_window(const struct filter *filter, uint64_t first_sample_time);
