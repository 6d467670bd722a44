/* The trie against a search of all its nodes. */
#include "profile/trie.h"

#include <setjmp.h>

#include <cmocka.h>

static uint32_t search_child(const struct trie *trie, uint32_t parent, uint32_t item)
{
    uint32_t node = 1;

    while (node < trie->count &&
           (trie->nodes[node].parent != parent || trie->nodes[node].item != item))
        node++;
    return node;
}

static void add_random_paths(struct trie *trie)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);

    for (int path = 0; path < 1000; path++) {
        uint32_t node = TRIE_ROOT;

        for (int depth = g_rand_int_range(random, 1, 10); depth > 0; depth--) {
            uint32_t item = g_rand_int_range(random, 0, 4);
            uint32_t expected = search_child(trie, node, item);

            node = trie_child(trie, node, item);
            assert_int_equal(node, expected);
        }
    }
}

static void each_path_has_one_node_that_its_parent_links_to(void **state G_GNUC_UNUSED)
{
    struct trie trie;
    uint32_t linked = 0;

    trie_init(&trie);
    uint32_t first_capacity = trie.capacity;
    add_random_paths(&trie);
    assert_true(trie.count > first_capacity);

    g_autofree struct trie_links *links = trie_link(&trie);
    for (uint32_t node = 0; node < trie.count; node++) {
        uint32_t previous = node;

        for (uint32_t child = links[node].first_child; child; child = links[child].next_sibling) {
            assert_int_equal(trie.nodes[child].parent, node);
            assert_true(child > previous);
            previous = child;
            linked++;
        }
    }

    assert_int_equal(linked, trie.count - 1);
    trie_clear(&trie);
}

static void the_tour_meets_each_node_once_and_depth_first(void **state G_GNUC_UNUSED)
{
    struct trie trie;
    uint32_t met = 0;

    trie_init(&trie);
    add_random_paths(&trie);

    g_autofree uint32_t *tour = trie_tour(&trie);
    g_autofree uint32_t *visits = trie_new_column(&trie);

    for (uint32_t node = TRIE_ROOT; tour[node] != TRIE_ROOT; node = tour[node], met++) {
        uint32_t fork = node;

        while (fork > trie.nodes[tour[node]].parent)
            fork = trie.nodes[fork].parent;
        assert_int_equal(fork, trie.nodes[tour[node]].parent);
        assert_int_equal(visits[tour[node]]++, 0);
    }

    assert_int_equal(met, trie.count - 1);
    trie_clear(&trie);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_path_has_one_node_that_its_parent_links_to),
        cmocka_unit_test(the_tour_meets_each_node_once_and_depth_first),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
