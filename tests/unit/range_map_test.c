/* The range map against a model that keeps one cell for each address. */
#include "base/hash.h"
#include "code/range_map.h"

#include <setjmp.h>

#include <cmocka.h>

#define SPACE 96
#define STEPS 3000

struct cell {
    uint64_t owner; /* 0 if the address is free */
    uint64_t origin;
    bool used;
};

static void clear_cells(struct cell *cells, enum overlap_policy policy, uint64_t start,
                        uint64_t end, struct span reported)
{
    bool took_used = false;

    for (uint64_t address = start; address < end; address++) {
        uint64_t owner = cells[address].owner;

        for (size_t i = 0; i < SPACE; i++) {
            if (policy == OVERLAP_EVICTS ? cells[i].owner != owner : i != address)
                continue;

            assert_true(!cells[i].used || (reported.start <= i && i < reported.end));
            took_used |= cells[i].used;
            cells[i] = (struct cell){0};
        }
    }
    assert_int_equal(reported.end != 0, took_used);
}

static void mark_used(struct range_map *map, struct cell *cells, uint64_t address)
{
    const struct range *range = range_map_find(map, address);

    if (!range)
        return;

    range_mark_used(range);
    for (uint64_t i = range->start; i < range->end; i++)
        cells[i].used = true;
}

static void assert_same(const struct range_map *map, const struct cell *cells)
{
    for (uint64_t address = 0; address < SPACE; address++) {
        const struct range *range = range_map_find(map, address);

        assert_int_equal(range ? (uintptr_t)range->value : 0, cells[address].owner);
        assert_int_equal(range ? range->origin : 0, cells[address].origin);
    }
}

static void check_policy(enum overlap_policy policy)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct range_map *map = range_map_new(policy);
    struct cell cells[SPACE] = {0};

    for (uint64_t step = 1; step <= STEPS; step++) {
        uint64_t start = g_rand_int_range(random, 0, SPACE);
        uint64_t size = g_rand_int_range(random, 0, 16);
        uint64_t end = MIN(start + size, SPACE);

        if (g_rand_int_range(random, 0, 4)) {
            struct range range = {start, end, start, number_key(step)};

            clear_cells(cells, policy, start, end, range_map_insert(map, range));
            for (uint64_t i = start; i < end; i++)
                cells[i] = (struct cell){step, start, false};
        } else {
            clear_cells(cells, policy, start, end, range_map_clear(map, start, end));
        }

        mark_used(map, cells, g_rand_int_range(random, 0, SPACE));
        assert_same(map, cells);
    }

    struct range_map *copy = range_map_copy(map);
    range_map_free(map);
    assert_same(copy, cells);
    range_map_free(copy);
}

static void overlap_cuts_like_mmap(void **state G_GNUC_UNUSED)
{
    check_policy(OVERLAP_CUTS);
}

static void overlap_evicts_whole_objects(void **state G_GNUC_UNUSED)
{
    check_policy(OVERLAP_EVICTS);
}

static void top_of_the_address_space_does_not_wrap(void **state G_GNUC_UNUSED)
{
    struct range_map *map = range_map_new(OVERLAP_CUTS);

    range_map_insert(map, (struct range){.start = 0, .end = UINT64_MAX});
    assert_non_null(range_map_find(map, UINT64_MAX - 1));
    assert_null(range_map_find(map, UINT64_MAX));
    range_map_free(map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlap_cuts_like_mmap),
        cmocka_unit_test(overlap_evicts_whole_objects),
        cmocka_unit_test(top_of_the_address_space_does_not_wrap),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
