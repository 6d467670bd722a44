/* A recording's event sources, and the ids by which records name them. */
#pragma once

#include "perfdata/perfdata.h"
#include "perfdata/record.h"

#define NO_SOURCE UINT32_MAX

struct sources {
    GPtrArray *list;   /* of struct event_source */
    GHashTable *by_id; /* gives an index plus one */
};

void sources_init(struct sources *sources);
void sources_clear(struct sources *sources);

/* Takes an attr of any size and its 64-bit ids. False means more of them than any real file has. */
bool sources_add(struct sources *sources, struct bytes attr, struct bytes ids);

/* Ignores an index that no source has, and an empty name. */
void sources_rename(struct sources *sources, uint32_t index, const char *name);

/* These give an index, or NO_SOURCE. */
uint32_t sources_find_id(const struct sources *sources, uint64_t id);
uint32_t sources_find_record(const struct sources *sources, const struct record *record);

static inline const struct perf_event_attr *sources_attr(const struct sources *sources,
                                                         uint32_t index)
{
    const struct event_source *source = g_ptr_array_index(sources->list, index);

    return &source->attr;
}
