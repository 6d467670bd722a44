/* A perf.data, with valid logs at hand, through the loader and into every output format. */
#include "fuzz.h"

#include "output/format.h"
#include "profile/load.h"

#define TOP_ROWS 5
#define TEXT_WIDTH 100

/* A .cpuprofile has a sample for each interval of idle time, so a long one is rightly slow. */
#define MAX_INTERVALS 20000

static void add_file(const char *path G_GNUC_UNUSED, struct bytes content)
{
    fuzz_add_seed(content);
}

void fuzz_seed(void)
{
    fuzz_visit_files("*.data", add_file);
}

static bool is_brief(const struct profile *profile, const struct thread *thread)
{
    uint64_t first = thread_sample(thread, 0)->time;
    uint64_t last = thread_sample(thread, thread->samples->len - 1)->time;
    uint64_t interval = profile->interval_ns ? profile->interval_ns : NANOSECONDS_PER_MILLISECOND;

    return last < first || (last - first) / MIN(interval, UINT32_MAX) < MAX_INTERVALS;
}

void fuzz_run(struct bytes input)
{
    g_autoptr(GError) error = NULL;
    struct profile *profile =
        profile_load(&(struct load_options){.path = fuzz_file(input)}, &error);

    g_assert_true(!profile != !error);
    if (!profile)
        return;

    struct output_options options = {.top = TOP_ROWS, .width = TEXT_WIDTH};

    write_text(profile, &options, fuzz_sink());
    write_brief_text(profile, &options, fuzz_sink());
    write_json(profile, &options, fuzz_sink());
    write_folded(profile, &options, fuzz_sink());
    write_html(profile, &options, fuzz_sink());

    for (guint i = 0; i < profile->threads->len; i++) {
        options.thread = g_ptr_array_index(profile->threads, i);
        options.native = (input.size + i) % 2;
        if (options.thread->samples->len && is_brief(profile, options.thread))
            write_cpuprofile(profile, &options, fuzz_sink());
    }

    profile_free(profile);
}
