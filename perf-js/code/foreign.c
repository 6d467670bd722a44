#include "code/foreign.h"

#include "base/text.h"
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
    return name_matches(path, "jit-", ".dump") ||
           name_matches(path, "jit-", ".dump" DELETED_SUFFIX);
}

bool path_is_injected_code(const char *path)
{
    return name_matches(path, "jitted-", ".so");
}

struct jitdump_mapping *jitdump_mapping_new(const char *path, uint64_t time)
{
    struct bytes name = bytes_of_string(path);

    text_take_suffix(&name, DELETED_SUFFIX);

    struct jitdump_mapping *mapping = g_malloc0(sizeof *mapping + name.size + 1);
    mapping->time = time;
    memcpy(mapping->path, name.data, name.size);
    return mapping;
}

void foreign_add_jitdump(struct image *image, const struct jitdump_mapping *mapping,
                         const struct log_search *search, struct warnings *warnings)
{
    const char *recorded_path = mapping->path;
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

    /* In a time namespace, the process's CLOCK_MONOTONIC is not the recorder's. */
    bool shares_clock =
        search->clock_is_monotonic && (!mapping->time || jitdump_starts_near(feed, mapping->time));
    enum feed_timing timing = shares_clock ? TIMING_SHARED : TIMING_BY_MARKERS;
    image_set_foreign_feed(image, feed, is_monotonic ? timing : TIMING_NONE, paths[0]);
}

/* The pid that a process sees for itself. Recordings do not hold it, so the process must be alive.
 */
static uint32_t own_pid(uint32_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/status", pid);
    g_autofree char *status = NULL;
    char *field =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "\nNSpid:\t") : NULL;

    if (!field)
        return pid;

    *strchrnul(field + 1, '\n') = '\0';
    return (uint32_t)g_ascii_strtoull(strrchr(field, '\t'), NULL, 10);
}

static char **perf_map_paths(const struct log_search *search, uint32_t pid, uint32_t pid_in_name)
{
    g_autofree char *name = g_strdup_printf("perf-%u.map", pid_in_name);

    /* Every container has a pid 1, so the process's own view of the folder is the one to take. */
    g_autofree char *folder = pid_in_name == pid
                                  ? g_strdup(PERF_MAP_FOLDER)
                                  : g_strdup_printf("/proc/%u/root" PERF_MAP_FOLDER, pid);
    return log_search_paths(search, folder, name, pid);
}

void foreign_add_perf_map(struct image *image, const struct log_search *search)
{
    uint32_t pid = image_pid(image);
    g_auto(GStrv) paths = perf_map_paths(search, pid, own_pid(pid));

    if (!paths[0]) {
        g_strfreev(paths);
        paths = perf_map_paths(search, pid, pid);
    }

    struct feed *feed = paths[0] ? perf_map_open(paths[0], NULL) : NULL;

    if (feed)
        image_set_foreign_feed(image, feed, TIMING_NONE, paths[0]);
}
