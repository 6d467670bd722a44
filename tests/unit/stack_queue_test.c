/* Stacks that are interned on another thread are those that would be interned at once. */
#include "profile/stack_queue.h"

#include <setjmp.h>

#include <cmocka.h>

#define REQUESTS 100000 /* which fill several batches */
#define MOST_FRAMES 16
#define DISTINCT_FRAMES 3

static void tickets_give_the_stacks_that_were_asked_for(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autofree uint32_t *expected = g_new0(uint32_t, REQUESTS + 1);
    struct trie plain;
    struct trie queued;

    trie_init(&plain);
    trie_init(&queued);
    struct stack_queue *queue = stack_queue_new(&queued);

    for (gint32 ticket = 1; ticket <= REQUESTS; ticket++) {
        uint32_t base = g_rand_int_range(random, 0, ticket);
        uint32_t dropped = g_rand_int_range(random, 0, MOST_FRAMES);
        uint32_t count = g_rand_int_range(random, 0, MOST_FRAMES);
        uint32_t frames[MOST_FRAMES];
        uint32_t stack = expected[base];

        for (uint32_t i = 0; i < dropped; i++)
            stack = plain.nodes[stack].parent;
        for (uint32_t i = 0; i < count; i++) {
            frames[i] = g_rand_int_range(random, 0, DISTINCT_FRAMES);
            stack = trie_child(&plain, stack, frames[i]);
        }

        expected[ticket] = stack;
        assert_int_equal(stack_queue_add(queue, base, dropped, frames, count), ticket);
    }

    assert_memory_equal(stack_queue_finish(queue), expected, (REQUESTS + 1) * sizeof *expected);
    assert_int_equal(queued.count, plain.count);
    assert_memory_equal(queued.nodes, plain.nodes, plain.count * sizeof *plain.nodes);

    stack_queue_free(queue);
    trie_clear(&queued);
    trie_clear(&plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tickets_give_the_stacks_that_were_asked_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
