/* Turns what a sample recorded of a user stack into a chain. */
#pragma once

#include "perfdata/event.h"
#include "unwind/chain.h"
#include "unwind/site.h"

/* Replaces the entries of `chain`. It is left empty if the sample shows no user code. */
void unwind_sample(struct site_table *sites, struct image *image, const struct sample_event *sample,
                   struct chain *chain);
