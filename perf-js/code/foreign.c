#include "code/foreign.h"

#include "code/jitdump.h"
#include "code/perf_map.h"

#define PERF_MAP_FOLDER "/tmp"

static bool name_matches(const char *path, const char *prefix, const char *suffix)
{
    const char *slash = strrchr(path, '/');

    return slash && g_str_has_prefix(slash + 1, prefix) && g_str_has_suffix(path, suffix);
}

bool path_is_jitdump(const char *path)
{
    return name_matches(path, "jit-", ".dump") || name_matches(path, "jit-", ".dump (deleted)");
}

bool path_is_injected_code(const char *path)
{
    return name_matches(path, "jitted-", ".so");
}

void foreign_add_jitdump(struct image *image, const char *recorded_path,
                         const struct log_search *search, struct warnings *warnings)
{
    g_autofree char *folder = g_path_get_dirname(recorded_path);
    g_autofree char *name = g_path_get_basename(recorded_path);
    g_auto(GStrv) paths = log_search_paths(search, folder, name, image_pid(image));
    g_autoptr(GError) error = NULL;
    bool is_monotonic = false;

    if (!paths[0]) {
        warnings_add(warnings,
                     "%s is missing, so the generated code of process %u has no names. If it was "
                     "moved, give its folder with --jit-dir",
                     recorded_path, image_pid(image));
        return;
    }

    struct feed *feed = jitdump_open(paths[0], search->follow, &is_monotonic, warnings, &error);
    if (!feed) {
        warnings_add(warnings, "%s, so the generated code of process %u has no names",
                     error->message, image_pid(image));
        return;
    }

    enum feed_timing timing = search->clock_is_monotonic ? TIMING_SHARED : TIMING_BY_MARKERS;
    image_set_foreign_feed(image, feed, is_monotonic ? timing : TIMING_NONE, paths[0]);
}

void foreign_add_perf_map(struct image *image, const struct log_search *search)
{
    g_autofree char *name = g_strdup_printf("perf-%u.map", image_pid(image));
    g_auto(GStrv) paths = log_search_paths(search, PERF_MAP_FOLDER, name, image_pid(image));
    struct feed *feed = paths[0] ? perf_map_open(paths[0], NULL) : NULL;

    if (feed)
        image_set_foreign_feed(image, feed, TIMING_NONE, paths[0]);
}
