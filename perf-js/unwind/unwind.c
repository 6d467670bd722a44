#include "unwind/unwind.h"

#include "unwind/kernel_chain.h"
#include "unwind/stack_walk.h"

void unwind_sample(struct site_table *sites, struct image *image, const struct sample_event *sample,
                   struct chain *chain)
{
    struct walk walk = {
        .sites = sites,
        .image = image,
        .state = {sample->register_mask, sample->registers, 0, sample->stack},
        .chain = chain,
    };

    chain->count = 0;
    if (!stack_walk(&walk))
        kernel_chain_repair(&walk, sample);
}
