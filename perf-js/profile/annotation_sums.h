/* Fills annotations with their rows. */
#pragma once

#include "profile/annotation.h"

/* `by_function` has an element for each function, NULL if it is not wanted. Rows are unsorted. */
void annotations_add_samples(const struct profile *profile, struct annotation *const *by_function);
