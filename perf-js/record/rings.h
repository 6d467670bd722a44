/* Perf events on some threads and all that they start, with one shared ring buffer for each CPU. */
#pragma once

#include "base/error.h"
#include "perfdata/record.h"

#define RING_PAGE_SIZE 4096U

struct ring_event {
    struct perf_event_attr attr; /* with PERF_SAMPLE_IDENTIFIER and PERF_FORMAT_ID */
    const char *filter;          /* for a tracepoint; a kernel that rejects it sends everything */
};

/* The oldest unread record of a ring. It stays in place until it is released. */
struct ring_head {
    bool is_held;
    struct record record;
    uint64_t time;

    struct perf_mmap *map;
    const uint8_t *ring; /* known from the first record on */
    size_t ring_size;
    size_t offset;   /* of the next record */
    uint8_t *joined; /* room for a record that wraps around */
};

struct rings;

/* These give 0 or an errno. The first tries one event on this thread. */
int rings_probe(struct perf_event_attr attr);
int rings_open(const struct ring_event *events, size_t count, GArray *tids, struct rings **rings);
int rings_map(struct rings *rings, unsigned pages);

void rings_free(struct rings *rings);

/* Of each ring, in bytes, once they are mapped. */
size_t rings_size(const struct rings *rings);

/* Makes an epoll instance wake when a ring passes its watermark. */
void rings_watch(const struct rings *rings, int epoll_fd);

void rings_enable(struct rings *rings, size_t event, bool is_on);

/* Finds a head for each ring that has none, and tells whether it found any. */
bool rings_refill(struct rings *rings);

/* The earliest of the heads that are held, or NULL. */
struct ring_head *rings_earliest(struct rings *rings);

/* Gives the record's space back to the kernel. */
void ring_head_release(struct ring_head *head);

/* The index of the event that made a record. */
size_t rings_event_of(const struct rings *rings, const struct record *record);

/* How many records found no room, or 0 without PERF_FORMAT_LOST. */
uint64_t rings_lost(const struct rings *rings);
