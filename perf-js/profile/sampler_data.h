/* What a recording tells of the sampling itself, and of the machine's state at each sample. */
#pragma once

#include "code/image.h"
#include "perfdata/perfdata.h"
#include "profile/profile.h"

/* Call these once the sample has been added to the thread. */
void sampler_data_add_timing(const struct profile *profile, struct thread *thread,
                             const struct event_source *source,
                             const struct sample_event *recorded);
void sampler_data_add_registers(struct thread *thread, const struct image *image,
                                const struct event_source *source,
                                const struct sample_event *recorded);
