/* Tells what a mistyped name may have meant. */
#pragma once

#include <stdbool.h>

/* Whether `typed` is a part of `name`, or is `name` with a typo or two. */
bool spelling_resembles(const char *typed, const char *name);

/* The one of `names` (ended by NULL) that `typed` resembles most, or NULL if it resembles none. */
const char *spelling_closest(const char *typed, const char *const *names);
