/* Parses one record of the kernel's, from a perf.data or straight from a ring buffer. */
#pragma once

#include "perfdata/event.h"
#include "perfdata/format.h"

struct record {
    uint32_t type;
    uint16_t misc;
    struct bytes body; /* all that follows the perf_event_header */
};

/* What a sample holds that takes other records to interpret. */
struct sample_links {
    struct bytes counters; /* PERF_SAMPLE_READ: `counter_size` bytes for each counter */
    size_t counter_size;
    size_t counter_id_index; /* of its id, in 64-bit words from its value; 0 if it has none */
    uint64_t cookie;         /* of the deferred user chain, or 0 */
};

enum parse_result {
    PARSE_EVENT,
    PARSE_IGNORED, /* the record is not one of the events in event.h */
    PARSE_CORRUPT,
};

/* The record whose header is at `start`. The caller has checked the size in that header. */
static inline struct record record_at(const uint8_t *start)
{
    struct perf_event_header header;

    memcpy(&header, start, sizeof header);
    return (struct record){
        .type = header.type,
        .misc = header.misc,
        .body = {start + sizeof header, header.size - sizeof header},
    };
}

/* Whether record_parse() can make an event of a record of this type. */
bool record_type_is_event(uint32_t type);

/* Gives 0 if there is no id. perf keeps ids in one place, so any attr of the recording serves. */
uint64_t record_id(const struct perf_event_attr *attr, const struct record *record);

/* Gives 0 if there is no time. */
uint64_t record_time(const struct perf_event_attr *attr, const struct record *record);

/* Fills in the time, pid and tid from the trailer of a record that is not a sample. */
void record_parse_trailer(const struct perf_event_attr *attr, const struct record *record,
                          struct event *event);

/* The event points into the record. A sample's source is left 0, and only a sample has links. */
enum parse_result record_parse(const struct perf_event_attr *attr, const struct record *record,
                               struct event *event, struct sample_links *links);
