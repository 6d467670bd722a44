/* The summary of random recursive stacks on several threads, against a plain count. */
#include "profile/summary.h"

#include "base/text.h"

#include <setjmp.h>

#include <cmocka.h>

#define JS_FUNCTIONS 5
#define FUNCTIONS (JS_FUNCTIONS + 2)
#define THREADS 3
#define SAMPLES 3000

struct expected {
    struct function_row rows[FUNCTIONS];
    struct amount all;
    struct amount tiers[TIER_COUNT];
    uint64_t truncated;
    uint64_t caller_lost;
};

/* All functions have one name, and their line tells them apart. */
static uint32_t frame_of(struct profile *profile, int index, enum tier tier)
{
    struct function function = {
        .kind = index < JS_FUNCTIONS ? FUNCTION_JS : FUNCTION_NATIVE,
        .name = string_intern("f"),
        .url = string_intern("a.js"),
        .position = {index + 1, 1},
    };
    struct frame frame = {.function = profile_intern_function(profile, &function), .tier = tier};

    return profile_intern_frame(profile, &frame);
}

static void add_sample(struct profile *profile, GRand *random, struct expected *expected)
{
    struct amount amount = {1, g_rand_int_range(random, 1, 1000)};
    bool is_present[FUNCTIONS] = {false};
    uint32_t stack = TRIE_ROOT;
    int index = 0;
    int charged = -1;
    bool is_caller_lost = false;
    enum tier tier = TIER_UNKNOWN;
    enum tier charged_tier = TIER_UNKNOWN;

    if (!g_rand_int_range(random, 0, 5)) {
        stack = trie_child(&profile->stacks, stack, LABEL_TRUNCATED);
        expected->truncated++;
    }

    for (int depth = g_rand_int_range(random, 1, 9); depth > 0; depth--) {
        if (!g_rand_int_range(random, 0, 8)) {
            stack = trie_child(&profile->stacks, stack, LABEL_CALLER_LOST);
            is_caller_lost = true;
            charged = -1;
        }

        index = g_rand_int_range(random, 0, FUNCTIONS);
        tier = index < JS_FUNCTIONS ? g_rand_int_range(random, 0, TIER_WASM) : TIER_BUILTIN;
        stack = trie_child(&profile->stacks, stack, frame_of(profile, index, tier));
        is_present[index] = true;

        if (index < JS_FUNCTIONS) {
            is_caller_lost = false;
            charged = index;
            charged_tier = tier;
        }
    }

    amount_add(&expected->all, amount);
    amount_add(&expected->tiers[tier], amount);
    expected->caller_lost += is_caller_lost;
    if (index >= JS_FUNCTIONS) {
        amount_add(&expected->rows[index].self, amount);
        amount_add(&expected->rows[index].tiers[tier], amount);
    }
    if (charged >= 0) {
        amount_add(&expected->rows[charged].self, amount);
        amount_add(&expected->rows[charged].tiers[charged_tier], amount);
    }
    for (int i = 0; i < FUNCTIONS; i++) {
        if (is_present[i])
            amount_add(&expected->rows[i].total, amount);
    }

    struct thread *thread =
        g_ptr_array_index(profile->threads, g_rand_int_range(random, 0, THREADS));
    struct sample sample = {.time = expected->all.samples, .weight = amount.weight, .stack = stack};
    g_array_append_val(thread->samples, sample);
}

static void assert_rows(const GArray *rows, guint count, const struct expected *expected)
{
    assert_int_equal(rows->len, count);

    for (guint i = 0; i < count; i++) {
        const struct function_row *row = &g_array_index(rows, struct function_row, i);
        const struct function_row *counted = &expected->rows[row->function->position.line - 1];

        assert_memory_equal(&row->self, &counted->self, sizeof row->self);
        assert_memory_equal(&row->total, &counted->total, sizeof row->total);
        assert_memory_equal(row->tiers, counted->tiers, sizeof row->tiers);
        assert_true(i == 0 || row[-1].self.weight >= row->self.weight);
    }
}

static void sums_equal_a_plain_count(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    struct profile *profile = profile_new();
    struct expected expected = {0};

    for (uint32_t tid = 1; tid <= THREADS; tid++)
        profile_add_thread(profile, 1, tid);
    for (int i = 0; i < SAMPLES; i++)
        add_sample(profile, random, &expected);

    struct summary *summary = summary_new(profile, ORDER_BY_WEIGHT);

    assert_memory_equal(&summary->all, &expected.all, sizeof expected.all);
    assert_memory_equal(summary->tiers, expected.tiers, sizeof expected.tiers);
    assert_int_equal(summary->truncated, expected.truncated);
    assert_int_equal(summary->caller_lost, expected.caller_lost);
    assert_int_equal(summary->first_time, 1);
    assert_int_equal(summary->last_time, SAMPLES);
    assert_rows(summary->functions, JS_FUNCTIONS, &expected);
    assert_rows(summary->native, FUNCTIONS - JS_FUNCTIONS, &expected);

    summary_free(summary);
    profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_equal_a_plain_count),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
