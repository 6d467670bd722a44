/* The frame rule at a site, from the source that suits its code, worked out once. */
#pragma once

#include "unwind/site.h"

/* With `is_caller`, the site is the byte before a return address. */
struct frame_rule site_rule(struct site *site, bool is_caller);
