/* Recognises samples that show a known cause of slowness. */
#pragma once

#include "profile/call_sites.h"

/* The call_site_rows of the samples with a symptom. For a regular expression, `reason` names it. */
GArray *call_sites_of_symptoms(const struct profile *profile);
