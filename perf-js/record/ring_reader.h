/* The recorder's end of a sample ring (format/sample_ring.h). The caller serialises all calls. */
#pragma once

#include "base/error.h"
#include "format/sample_ring.h"

/*
 * The message is in memory that the program can write to, and lasts until the visitor returns.
 * `time` is the message's, moved if need be so that times never go back.
 */
typedef void (*message_visitor)(void *context, const struct ring_message *message, uint64_t time);

struct ring_reader;

/* The ring starts out paused. */
struct ring_reader *ring_reader_new(uint64_t interval, GError **error);

/* Tells the writers to stop for good. */
void ring_reader_free(struct ring_reader *reader);

struct sample_ring *ring_reader_ring(const struct ring_reader *reader);

/* The value for SAMPLE_RING_VARIABLE. The caller frees it. */
char *ring_reader_address(const struct ring_reader *reader);

/*
 * Visits, in time order, the messages that no other can still precede, and frees their slots.
 * Returns a time that is no earlier than theirs and no later than any to come.
 */
uint64_t ring_reader_drain(struct ring_reader *reader, message_visitor visit, void *context);
