/*
 * Turns the bytes of an engine's jitdump, in pieces of any size, into the agent's records. The
 * engine serialises the calls, as it would for a file. They take the log's lock, and keep errno.
 */
#pragma once

#include "agent/records.h"

typedef uint32_t code_recorder(const struct code_description *code);

/* The next bytes are a file's header. */
void dump_stream_start(code_recorder *recorder);

void dump_stream_add(struct span bytes);
