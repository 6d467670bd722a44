/*
 * The agent's end of a sample ring (format/sample_ring.h). Any thread may call these functions,
 * all but ring_writer_open() also in a signal handler. They change errno.
 */
#pragma once

#include "format/sample_ring.h"

struct ring_writer {
    struct sample_ring *ring;
    uint32_t pid;
    uint64_t image;
};

/* Maps the ring, and announces this process. `address` is as in SAMPLE_RING_VARIABLE. */
bool ring_writer_open(struct ring_writer *writer, const char *address);

/* Unmaps it. No timer may be using the writer. */
void ring_writer_close(struct ring_writer *writer);

/* False if the ring was never opened, in the child of a fork, and once the recorder is gone. */
bool ring_writer_is_live(const struct ring_writer *writer);

/* Returns a message with its common fields filled in, or NULL if the ring is full. */
struct ring_message *ring_writer_begin(const struct ring_writer *writer,
                                       enum ring_message_type type);

void ring_writer_commit(const struct ring_writer *writer, const struct ring_message *message);

/* Waits, briefly, until the recorder has taken a last look at this process's mappings. */
void ring_writer_announce_exit(const struct ring_writer *writer);
