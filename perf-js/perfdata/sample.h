/* The part of record_parse() that reads a PERF_RECORD_SAMPLE. */
#pragma once

#include "perfdata/record.h"

/* Fills in all but the event's time. False means that the record is too short for its fields. */
bool sample_parse(const struct perf_event_attr *attr, const struct record *record,
                  struct event *event, struct sample_links *links);
