/* A source of samples for the recorder: the kernel's, or the agent's timers. */
#pragma once

#include "base/error.h"
#include "perfdata/event.h"

/* How much may wait for the recorder. Past this, samples are counted as lost. */
#define SAMPLER_QUEUE_LIMIT ((size_t)128 << 20)

/* The `source` of a sampler's samples. */
enum {
    SOURCE_SAMPLED, /* the event that the user chose */
    SOURCE_OFF_CPU, /* the address field is a packed struct block_reason */
};

/*
 * Times are CLOCK_MONOTONIC nanoseconds. Samples have registers and stack bytes, and no user chain.
 * Before a sample come the events that explain it: its thread's name and its process's mappings.
 */
struct sampler {
    /* Gives the earliest event that is ready, valid until the next call. False if there is none. */
    bool (*next)(struct sampler *sampler, struct event *event);

    /* Sleeps until it is time to call next() again, a signal arrives or `limit_ms` have passed. */
    void (*wait)(struct sampler *sampler, int limit_ms);

    /* Starts or stops samples. Mappings and threads are followed either way. */
    void (*set_sampling)(struct sampler *sampler, bool is_on);

    void (*free)(struct sampler *sampler);
};

/* Starts a thread that takes no signals: they are to end the recorder's own wait. */
GThread *sampler_start_thread(const char *name, GThreadFunc run, gpointer data, GError **error);
