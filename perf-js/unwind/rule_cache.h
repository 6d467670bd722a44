/* The frame rule at each site, from the source that suits its code, worked out once. */
#pragma once

#include "code/site.h"
#include "unwind/frame_rule.h"

struct rule_cache;

struct rule_cache *rule_cache_new(void);
void rule_cache_free(struct rule_cache *cache);

/* With `is_caller`, the site is the byte before a return address. */
struct frame_rule rule_cache_find(struct rule_cache *cache, const struct site *site,
                                  bool is_caller);
