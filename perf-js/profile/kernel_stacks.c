#include "profile/kernel_stacks.h"

struct waiting_sample {
    struct thread *thread;
    uint32_t index;
    uint32_t chain_size;
};

struct kernel_stacks {
    GArray *samples;
    GString *chains; /* one after another */
};

struct kernel_stacks *kernel_stacks_new(void)
{
    struct kernel_stacks *stacks = g_new(struct kernel_stacks, 1);

    stacks->samples = g_array_new(FALSE, FALSE, sizeof(struct waiting_sample));
    stacks->chains = g_string_new(NULL);
    return stacks;
}

void kernel_stacks_free(struct kernel_stacks *stacks)
{
    g_string_free(stacks->chains, TRUE);
    g_array_unref(stacks->samples);
    g_free(stacks);
}

void kernel_stacks_add(struct kernel_stacks *stacks, struct thread *thread, struct bytes chain)
{
    struct waiting_sample sample = {thread, thread->samples->len - 1, (uint32_t)chain.size};

    g_array_append_val(stacks->samples, sample);
    g_string_append_len(stacks->chains, (const char *)chain.data, (gssize)chain.size);
}

void kernel_stacks_apply(const struct kernel_stacks *stacks, struct stack_builder *builder,
                         struct image *kernel)
{
    struct reader chains =
        reader_of((struct bytes){(const uint8_t *)stacks->chains->str, stacks->chains->len});

    for (guint i = 0; i < stacks->samples->len; i++) {
        const struct waiting_sample *waiting =
            &g_array_index(stacks->samples, struct waiting_sample, i);
        struct sample *sample =
            &g_array_index(waiting->thread->samples, struct sample, waiting->index);

        sample->stack = stack_builder_add_kernel(
            builder, kernel, reader_bytes(&chains, waiting->chain_size), sample->stack);
    }
}
