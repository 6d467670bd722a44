/* What a profile says about the recording that it is from, apart from the samples. */
#pragma once

#include "profile/filter.h"
#include "profile/profile.h"

bool is_of_other_architecture(const struct perfdata *data);

/* Before the samples are read. `source` is the one that is reported. */
void profile_describe_recording(struct profile *profile, const struct perfdata *data, size_t source,
                                const struct filter *filter);

/* After them, with the count and weight of those that the filter let through. */
void profile_measure_interval(struct profile *profile, const struct perf_event_attr *attr,
                              uint64_t sample_count, uint64_t total_weight);

/* Says why there are none, if a reason is known. */
void profile_warn_of_no_samples(const struct profile *profile, const struct filter *filter);
