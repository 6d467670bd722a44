#include "unwind/unwinder.h"

#include "unwind/kernel_chain.h"
#include "unwind/stack_walk.h"

struct unwinder {
    struct site_table *sites;
    struct rule_cache *rules;
};

struct unwinder *unwinder_new(struct site_table *sites)
{
    struct unwinder *unwinder = g_new(struct unwinder, 1);

    unwinder->sites = sites;
    unwinder->rules = rule_cache_new();
    return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
    if (!unwinder)
        return;

    rule_cache_free(unwinder->rules);
    g_free(unwinder);
}

void unwinder_unwind(struct unwinder *unwinder, struct image *image,
                     const struct sample_event *sample, struct chain *chain)
{
    struct walk walk = {
        .sites = unwinder->sites,
        .rules = unwinder->rules,
        .image = image,
        .state = {sample->register_mask, sample->registers, 0, sample->stack},
        .chain = chain,
    };

    chain->count = 0;
    if (!stack_walk(&walk))
        kernel_chain_repair(&walk, sample);
}
