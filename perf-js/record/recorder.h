/* Turns a sampler's events into a perf.data: unwinds each sample, and keeps only its addresses. */
#pragma once

#include "code/log_search.h"
#include "perfdata/writer.h"

struct recorder;

/* The writer and the strings in `search` must outlive the recorder. */
struct recorder *recorder_new(struct writer *writer, const struct log_search *search,
                              struct warnings *warnings);
void recorder_free(struct recorder *recorder);

/* Before any event, if samples can have kernel frames. */
void recorder_map_kernel(struct recorder *recorder);

/* Events must come in time order. The event is changed. */
void recorder_add(struct recorder *recorder, struct event *event);

/* Adds the symbols that the samples need, and finishes the file. */
bool recorder_finish(struct recorder *recorder, char **command_line, GError **error);
