/* Recognises samples that show a known cause of slowness. */
#pragma once

#include "profile/profile.h"

enum symptom {
    SYMPTOM_NONE,
    SYMPTOM_MEGAMORPHIC,
    SYMPTOM_DICTIONARY,
    SYMPTOM_COLLECTION,
    SYMPTOM_REGEXP,
    SYMPTOM_SYNCHRONOUS,
    SYMPTOM_COMPILING,
    SYMPTOM_COUNT,
};

/* The call_site_rows of the samples with a symptom. For a regular expression, `reason` names it. */
GArray *call_sites_of_symptoms(const struct profile *profile);
