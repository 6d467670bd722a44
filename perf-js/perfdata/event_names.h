/* perf's names for the generic hardware and software events. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>

/* Sets the attr's type and config. False means that the name is not that of a generic event. */
bool event_name_to_attr(const char *name, struct perf_event_attr *attr);

/* Names any attr, with ":u" or ":k" if it counts on one side only. The caller frees the name. */
char *event_name_from_attr(const struct perf_event_attr *attr);

/* Whether the event's periods are nanoseconds of CPU time. */
static inline bool event_is_clock(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE &&
           (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}
