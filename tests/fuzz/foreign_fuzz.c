/* What engines write themselves: an input is a jitdump if it opens as one, and else a perf map. */
#include "fuzz.h"
#include "replay.h"

#include "code/jitdump.h"
#include "code/perf_map.h"
#include "format/jitdump.h"

#define SEED_SIZE 8192

/* The workload's code is at the end of a file, after Node's own. */
static void add_jitdump(const char *path G_GNUC_UNUSED, struct bytes dump)
{
    g_autoptr(GByteArray) seed = g_byte_array_new();
    size_t offset = ((const struct jitdump_header *)dump.data)->size;
    struct jitdump_record record;

    g_byte_array_append(seed, dump.data, offset);
    for (; dump.size - offset > (size_t)2 * SEED_SIZE; offset += record.size)
        memcpy(&record, dump.data + offset, sizeof record);

    g_byte_array_append(seed, dump.data + offset, dump.size - offset);
    fuzz_add_seed((struct bytes){seed->data, seed->len});
}

static void add_map(const char *path G_GNUC_UNUSED, struct bytes map)
{
    size_t size = MIN(map.size, SEED_SIZE / 4);

    fuzz_add_seed(bytes_slice(map, 0, size));
    fuzz_add_seed(bytes_slice(map, map.size - size, size));
}

void fuzz_seed(void)
{
    fuzz_visit_files("foreign/jit-*.dump", add_jitdump);
    fuzz_visit_files("foreign/perf-*.map", add_map);
}

static struct feed *open_feed(const char *path, struct warnings *warnings)
{
    bool is_monotonic = false;
    struct feed *feed = jitdump_open(path, false, &is_monotonic, warnings, NULL);

    return feed ? feed : perf_map_open(path, NULL);
}

void fuzz_run(struct bytes input)
{
    static const enum feed_timing timings[] = {TIMING_NONE, TIMING_SHARED};
    const char *path = fuzz_file(input);
    struct warnings *warnings = warnings_new();
    g_autoptr(GArray) addresses = replay_feed(open_feed(path, warnings));

    for (size_t i = 0; i < G_N_ELEMENTS(timings); i++) {
        struct image *image = image_new(1, NULL);

        image_set_foreign_feed(image, open_feed(path, warnings), timings[i], path);
        image_advance(image, INT64_MAX);
        replay_find(image, addresses);
        image_free(image);
    }

    warnings_free(warnings);
}
