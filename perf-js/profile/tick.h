/* One sample, with what V8's own TickSample would say of it. */
#pragma once

#include "profile/verdict.h"

struct tick {
    const struct thread *thread;
    const struct sample *sample;
    const struct sample_registers *registers;
    struct verdict verdict;
    const char *top_frame_type;
    const struct function *external_callback; /* the binding that JavaScript called, or NULL */
    const uint32_t *frames;                   /* innermost first; valid during the visit */
    uint32_t frame_count;
};

typedef void tick_visitor(void *context, const struct tick *tick);

/* Visits all threads' samples in time order. The profile must have been loaded with registers. */
void profile_visit_ticks(const struct profile *profile, tick_visitor *visit, void *context);
