/*
 * large-page PAGE JSON: writes both reports of a made-up profile that would take a quarter of an
 * hour to record. It has a million samples of uneven weight, with deep stacks that mostly differ.
 */
#include "base/text.h"
#include "output/format.h"

#define SAMPLES 1000000
#define THREADS 4
#define JS_FUNCTIONS 8000
#define NATIVE_FUNCTIONS 500
#define CALLEES 6
#define SHALLOWEST 20
#define DEEPEST 60
#define MOST_RETURNS 14 /* between two samples */

static uint32_t make_frame(struct profile *profile, enum function_kind kind, int number,
                           enum tier tier)
{
    g_autofree char *name =
        g_strdup_printf(kind == FUNCTION_JS ? "visit%d" : "Native::Run%d", number);
    g_autofree char *url = g_strdup_printf("/app/src/module%d.js", number / 20);
    struct function function = {
        .kind = kind,
        .name = string_intern(name),
        .url = string_intern(kind == FUNCTION_JS ? url : "node"),
        .position = {kind == FUNCTION_JS ? number + 1 : 0, 1},
        .tier = tier,
    };
    struct frame frame = {
        .function = profile_intern_function(profile, &function),
        .inlined_into = NO_FUNCTION,
        .tier = tier,
        .url = function.url,
        .position = function.position,
        .offset = NO_BYTECODE,
        .end_offset = NO_BYTECODE,
    };

    return profile_intern_frame(profile, &frame);
}

/* Below `limit`, and more often small than large. */
static int skewed(GRand *random, int limit)
{
    return g_rand_int_range(random, 0, g_rand_int_range(random, 0, limit) + 1);
}

static void add_thread(struct profile *profile, uint32_t tid, const uint32_t *js_frames,
                       const uint32_t *native_frames)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(tid);
    struct thread *thread = profile_add_thread(profile, 1, tid);
    uint32_t stacks[DEEPEST + 1] = {TRIE_ROOT};
    int functions[DEEPEST + 1] = {0};
    int depth = 0;

    thread->name = "node";
    for (uint64_t i = 0; i < SAMPLES / THREADS; i++) {
        int returns = skewed(random, MOST_RETURNS);

        depth = i % 500 ? depth - returns : skewed(random, SHALLOWEST);

        int wanted = depth + skewed(random, MOST_RETURNS);
        int target = CLAMP(wanted, SHALLOWEST, DEEPEST);

        for (; depth < target; depth++) {
            int callee = (functions[depth] * 31 + skewed(random, CALLEES) + 1) % JS_FUNCTIONS;

            functions[depth + 1] = callee;
            stacks[depth + 1] = trie_child(&profile->stacks, stacks[depth], js_frames[callee]);
        }

        struct sample sample = {
            .time = (i + 1) * NANOSECONDS_PER_MILLISECOND,
            .weight = (uint64_t)g_rand_int_range(random, 800000, 1200000),
            .stack = stacks[depth],
        };

        if (!g_rand_int_range(random, 0, 4))
            sample.stack =
                trie_child(&profile->stacks, sample.stack,
                           native_frames[skewed(random, skewed(random, NATIVE_FUNCTIONS) + 1)]);
        g_array_append_val(thread->samples, sample);
    }
}

static void write_report(const struct profile *profile, const char *path)
{
    FILE *out = fopen(path, "we");

    g_assert(out);
    format_choose(NULL, path, NULL)->write(profile, &(struct output_options){0}, out);
    fclose(out);
}

int main(int argc, char **argv)
{
    struct profile *profile = profile_new();
    uint32_t js_frames[JS_FUNCTIONS];
    uint32_t native_frames[NATIVE_FUNCTIONS];

    profile->event = "cpu-clock";
    profile->weight_is_time = true;
    profile->interval_ns = NANOSECONDS_PER_MILLISECOND;

    for (int i = 0; i < JS_FUNCTIONS; i++)
        js_frames[i] = make_frame(profile, FUNCTION_JS, i, i % (TIER_TURBOFAN + 1));
    for (int i = 0; i < NATIVE_FUNCTIONS; i++)
        native_frames[i] = make_frame(profile, FUNCTION_NATIVE, i, TIER_NATIVE);
    for (uint32_t tid = 1; tid <= THREADS; tid++)
        add_thread(profile, tid, js_frames, native_frames);

    for (int i = 1; i < argc; i++)
        write_report(profile, argv[i]);

    printf("%u nodes\n", profile->stacks.count);
    profile_free(profile);
    return 0;
}
