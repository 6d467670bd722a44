#include "code/log_search.h"

#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOG_ID_DIGITS 16

bool marker_parse(const char *path, uint64_t file_offset, struct marker *marker)
{
    struct bytes rest = bytes_of_string(path);

    if (!text_take_prefix(&rest, "/memfd:" CLOCK_MARKER_PREFIX))
        return false;

    const char *digits = (const char *)rest.data;
    char *end = NULL;

    marker->log_id = g_ascii_strtoull(digits, &end, 16);
    if (end != digits + LOG_ID_DIGITS || *end != ':')
        return false;

    marker->time = file_offset >> CLOCK_MARKER_PAGE_SHIFT;
    marker->folder = bytes_of_string(end + 1);
    text_take_suffix(&marker->folder, DELETED_SUFFIX);
    return true;
}

uint64_t marker_offset(uint64_t time)
{
    return (time & CLOCK_MARKER_TIME_MASK) << CLOCK_MARKER_PAGE_SHIFT;
}

char *agent_log_folder(void)
{
    const char *named = g_getenv(LOG_FOLDER_VARIABLE);

    if (named && *named)
        return g_strdup(named);
    return g_strdup_printf("%s/" DEFAULT_LOG_FOLDER_FORMAT, g_get_tmp_dir(), geteuid());
}

static struct side_log *open_with_id(const char *path, uint64_t id, bool follow,
                                     struct warnings *warnings, GError **error)
{
    struct side_log *log = side_log_open(path, follow, warnings, error);

    if (!log || side_log_header(log)->id == id)
        return log;

    feed_free(side_log_feed(log));
    fail(error, "%s is from another process", path);
    return NULL;
}

char **log_search_paths(const struct log_search *search, const char *recorded_folder,
                        const char *name, uint32_t pid)
{
    g_autofree char *in_container = g_strdup_printf("/proc/%u/root%s", pid, recorded_folder);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    const char *folders[] = {search->user_folder, search->recording_folder, recorded_folder,
                             in_container};

    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        if (!folders[i])
            continue;

        /* A folder that we may not enter matters only if the file is known to be in it. */
        g_autofree char *path = g_build_filename(folders[i], name, NULL);
        if (access(path, F_OK) == 0 || (errno == EACCES && folders[i] != in_container))
            g_strv_builder_add(paths, path);
    }

    return g_strv_builder_end(paths);
}

struct side_log *log_search_open(const struct log_search *search, const struct marker *marker,
                                 uint32_t pid, struct warnings *warnings)
{
    g_autofree char *name =
        g_strdup_printf(SIDE_LOG_PREFIX LOG_ID_FORMAT SIDE_LOG_SUFFIX, marker->log_id);
    g_autofree char *folder =
        marker->folder.size ? g_strndup((const char *)marker->folder.data, marker->folder.size)
                            : agent_log_folder();
    g_auto(GStrv) paths = log_search_paths(search, folder, name, pid);
    g_autoptr(GError) first_error = NULL;

    for (char **path = paths; *path; path++) {
        struct side_log *log = open_with_id(*path, marker->log_id, search->follow, warnings,
                                            first_error ? NULL : &first_error);
        if (log)
            return log;
    }

    if (first_error)
        warnings_add(warnings,
                     "%s, so the JavaScript of process %u has no names. Run as the user who ran "
                     "the program, or give a good copy of the log with --jit-dir",
                     first_error->message, pid);
    else
        warnings_add(warnings,
                     "the log %s is missing from %s, so the JavaScript of process %u has no names. "
                     "If the logs were moved, give their folder with --jit-dir. If there never was "
                     "one, check that the program can write there",
                     name, folder, pid);
    return NULL;
}

char *newest_log_path(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    char *newest = NULL;
    int64_t newest_time = 0;

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, SIDE_LOG_PREFIX) || !g_str_has_suffix(name, SIDE_LOG_SUFFIX))
            continue;

        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (stat(path, &status) != 0)
            continue;

        int64_t time =
            status.st_mtim.tv_sec * (int64_t)NANOSECONDS_PER_SECOND + status.st_mtim.tv_nsec;
        if (!newest || time > newest_time) {
            g_free(newest);
            newest = g_steal_pointer(&path);
            newest_time = time;
        }
    }

    return newest;
}
