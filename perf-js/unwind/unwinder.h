/* Turns what a sample recorded of a user stack into a chain. */
#pragma once

#include "code/site.h"
#include "perfdata/event.h"
#include "unwind/chain.h"

struct unwinder;

struct unwinder *unwinder_new(struct site_table *sites);
void unwinder_free(struct unwinder *unwinder);

/* Replaces the entries of `chain`. It is left empty if the sample shows no user code. */
void unwinder_unwind(struct unwinder *unwinder, struct image *image,
                     const struct sample_event *sample, struct chain *chain);
