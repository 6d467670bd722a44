#include "record/log_copies.h"

#include "base/hash.h"
#include "code/jitdump.h"
#include "code/log_search.h"
#include "record/log_names.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The folder is held open, because the way into a container goes with its process. */
struct found_log {
    int folder_fd; /* -1 if the log was not found */
    char *name;
};

struct log_copies {
    struct log_search search;
    GHashTable *logs; /* id to struct found_log */
};

static void free_found_log(gpointer data)
{
    struct found_log *log = data;

    if (log->folder_fd >= 0)
        close(log->folder_fd);
    g_free(log->name);
    g_free(log);
}

struct log_copies *log_copies_new(const char *user_folder)
{
    struct log_copies *copies = g_new(struct log_copies, 1);

    copies->search = (struct log_search){.user_folder = user_folder, .follow = true};
    copies->logs = number_table_new(free_found_log);
    return copies;
}

void log_copies_free(struct log_copies *copies)
{
    g_hash_table_unref(copies->logs);
    g_free(copies);
}

void log_copies_see(struct log_copies *copies, const struct event *event)
{
    struct marker marker;

    if (event->type != EVENT_MAPPING ||
        !marker_parse(event->mapping.path, event->mapping.file_offset, &marker) ||
        g_hash_table_contains(copies->logs, number_key(marker.log_id)))
        return;

    /* The recorder's own search says what is wrong. */
    struct warnings *unsaid = warnings_new();
    struct side_log *log = log_search_open(&copies->search, &marker, event->pid, unsaid);
    struct found_log found = {.folder_fd = -1};

    if (log) {
        g_autofree char *folder = g_path_get_dirname(side_log_path(log));

        found.folder_fd = open(folder, O_PATH | O_CLOEXEC);
        found.name = g_path_get_basename(side_log_path(log));
        side_log_feed(log)->free(side_log_feed(log));
    }

    g_hash_table_insert(copies->logs, number_key(marker.log_id), g_memdup2(&found, sizeof found));
    warnings_free(unsaid);
}

static char *source_path(const struct found_log *log, const char *name)
{
    return g_strdup_printf("/proc/self/fd/%d/%s", log->folder_fd, name);
}

static bool write_copy(struct bytes content, size_t zeros, const char *folder, const char *name,
                       GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);

    mkdir(parent, S_IRWXU);
    if (!g_file_set_contents_full(path, (const char *)content.data, (gssize)content.size,
                                  G_FILE_SET_CONTENTS_CONSISTENT |
                                      G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                  S_IRUSR | S_IWUSR, error))
        return false;

    return truncate(path, (off_t)(content.size + zeros)) == 0 ||
           fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

/* The report says so if the jitdump is missing. */
static bool copy_dump(const struct found_log *found, const char *name, const char *folder,
                      struct warnings *unsaid, GError **error)
{
    g_autofree char *path = source_path(found, name);
    bool is_monotonic = false;
    struct feed *dump = jitdump_open(path, true, &is_monotonic, unsaid, NULL);

    if (!dump)
        return true;

    bool is_copied = write_copy(jitdump_read_to_end(dump), 0, folder, name, error);

    feed_free(dump);
    return is_copied;
}

/* The log goes first, so that the jitdump has all the code that the copy refers to. */
static bool copy_pair(const struct found_log *found, const char *folder, struct warnings *unsaid,
                      GError **error)
{
    g_autofree char *path = source_path(found, found->name);
    struct side_log *log = side_log_open(path, true, unsaid, NULL);
    const char *dump_name = NULL;

    if (!log)
        return fail(error, "the log %s was removed during the recording", found->name);

    /* Zeros at the end tell a whole log from one that was cut. */
    bool is_copied = write_copy(side_log_read_to_end(log, &dump_name), SIDE_LOG_ALIGNMENT, folder,
                                found->name, error);

    if (is_copied && dump_name && is_agent_file(dump_name))
        is_copied = copy_dump(found, dump_name, folder, unsaid, error);

    feed_free(side_log_feed(log));
    return is_copied;
}

bool log_copies_write(struct log_copies *copies, const char *folder, GError **error)
{
    GHashTableIter iterator;
    gpointer value = NULL;
    struct warnings *unsaid = warnings_new();
    bool is_complete = true;

    g_hash_table_iter_init(&iterator, copies->logs);
    while (g_hash_table_iter_next(&iterator, NULL, &value)) {
        const struct found_log *found = value;

        if (found->folder_fd >= 0 && !copy_pair(found, folder, unsaid, is_complete ? error : NULL))
            is_complete = false;
    }

    warnings_free(unsaid);
    return is_complete;
}
