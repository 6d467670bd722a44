/* Which perf events the kernel sampler opens, and how large their rings are. */
#pragma once

#include "record/blocks.h"
#include "record/rings.h"

/* What the kernel lets this process do. */
struct kernel_access {
    int refusal; /* an errno if perf events are forbidden altogether, or else 0 */
    bool sees_kernel;
    bool counts_losses;
};

struct kernel_access kernel_access_probe(void);

/* Says that perf events are forbidden, and what would allow them. Use g_free. */
char *kernel_access_explain(struct kernel_access access);

struct kernel_request {
    struct kernel_access access;
    const struct perf_event_attr *event; /* its type, config and frequency */
    uint32_t pid;
    uint32_t tid;    /* the only thread to sample, or 0 */
    bool is_running; /* or else it has one thread, and recording starts with its exec */
    bool is_on;      /* sampling starts with the recording */
    bool off_cpu;
};

/* The events in the sample rings. The last two are only there for off_cpu. */
enum {
    RING_SWITCHES,
    RING_SAMPLED,
    RING_BLOCKS,
    RING_CALLS,
    RING_EVENT_LIMIT
};

struct kernel_events {
    struct rings *tasks; /* mappings, names, forks and exits, where no sample can crowd them out */
    struct rings *samples;
    struct ring_event in_samples[RING_EVENT_LIMIT];
    size_t count;
};

/* `blocks` is NULL without off_cpu. The events of a running process start out disabled. */
bool kernel_events_open(struct kernel_events *events, const struct kernel_request *request,
                        const struct blocks *blocks, GError **error);
void kernel_events_close(struct kernel_events *events);
