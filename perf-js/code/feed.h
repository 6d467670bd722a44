/* A feed tells, in time order, what an engine did in one process: a side log or a jitdump. */
#pragma once

#include "code/code.h"

enum change_type {
    CHANGE_ADD,
    CHANGE_MOVE,
    CHANGE_STOP, /* the feed is incomplete from here on, so no address can be trusted */
    CHANGE_MARKER,
    CHANGE_ISOLATE,
    CHANGE_COLLECTION,
    CHANGE_DEOPT,
};

struct change {
    enum change_type type;
    uint64_t time; /* on the process's CLOCK_MONOTONIC */

    union {
        struct {
            uint64_t address;
            struct code *code; /* the feed owns it */
        } add;
        struct {
            uint64_t old_address;
            uint64_t new_address;
            uint64_t size;
        } move;
        struct {
            uint32_t index;
            uint32_t tid;
        } isolate;
        struct {
            uint64_t start_time;
            uint32_t isolate;
            bool is_major;
        } collection;
        struct {
            uint64_t exit_address;
            struct code *code; /* the image fills this in for its observer */
            uint64_t position; /* in the engine's own form */
            struct bytes reason;
            bool is_lazy;
        } deopt;
    };
};

struct feed {
    /* Gives the next change. False means that there is none, for now if the file is followed. */
    bool (*next)(struct feed *feed, struct change *change);
    void (*free)(struct feed *feed);
};

static inline void feed_free(struct feed *feed)
{
    feed->free(feed);
}
