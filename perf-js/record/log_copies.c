#include "record/log_copies.h"

#include "base/hash.h"
#include "base/mapped_file.h"
#include "code/log_search.h"
#include "format/jitdump.h"
#include "record/files.h"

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

struct log_copies *log_copies_new(void)
{
    struct log_copies *copies = g_new(struct log_copies, 1);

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
    struct side_log *log =
        log_search_open(&(struct log_search){.follow = true}, &marker, event->pid, unsaid);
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

/* Both kinds of file are a header and records, and each of those has a 32-bit size. */
struct framing {
    size_t header_size_offset;
    size_t record_size_offset;
    size_t end_size; /* the zeros that tell a whole file from one that was cut */
};

static const struct framing side_log_framing = {
    offsetof(struct side_log_header, size), offsetof(struct side_record, size), SIDE_LOG_ALIGNMENT};
static const struct framing jitdump_framing = {offsetof(struct jitdump_header, size),
                                               offsetof(struct jitdump_record, size), 0};

/* The header or record at `offset`, or nothing if it is not whole. */
static struct bytes part_at(struct bytes file, uint64_t offset, size_t size_offset)
{
    struct reader reader = reader_at(file, offset + size_offset);

    return bytes_slice(file, offset, reader_u32(&reader));
}

static size_t whole_size(struct bytes file, const struct framing *framing)
{
    size_t end = 0;

    for (struct bytes part = part_at(file, 0, framing->header_size_offset); part.size;
         part = part_at(file, end, framing->record_size_offset))
        end += part.size;
    return end;
}

static char *dump_name(struct bytes log)
{
    size_t offset = part_at(log, 0, side_log_framing.header_size_offset).size;

    for (struct bytes record;
         (record = part_at(log, offset, side_log_framing.record_size_offset)).size;
         offset += record.size) {
        struct reader reader = reader_of(record);
        struct side_engine engine;

        if (reader_copy(&reader, &engine, sizeof engine) && engine.record.type == SIDE_ENGINE) {
            struct bytes name = bytes_slice(record, engine.dump_path.offset, engine.dump_path.size);

            return g_strndup((const char *)name.data, name.size);
        }
    }

    return NULL;
}

static bool open_source(struct mapped_file *file, const struct found_log *log, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d/%s", log->folder_fd, name);

    return mapped_file_open(file, path, false, NULL);
}

static bool write_copy(struct bytes file, const struct framing *framing, const char *folder,
                       const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    size_t size = whole_size(file, framing);

    mkdir(parent, S_IRWXU);
    if (!g_file_set_contents_full(path, (const char *)file.data, (gssize)size,
                                  G_FILE_SET_CONTENTS_CONSISTENT |
                                      G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                  S_IRUSR | S_IWUSR, error))
        return false;

    return truncate(path, (off_t)(size + framing->end_size)) == 0 ||
           fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

/* The log goes first, so that the jitdump has all the code that the copy refers to. */
static bool copy_pair(const struct found_log *found, const char *folder, GError **error)
{
    struct mapped_file log = {0};
    struct mapped_file dump = {0};

    if (!open_source(&log, found, found->name))
        return fail(error, "the log %s was removed during the recording", found->name);

    g_autofree char *name = dump_name(log.bytes);
    bool is_copied = write_copy(log.bytes, &side_log_framing, folder, found->name, error);

    if (is_copied && name && is_agent_file(name) && open_source(&dump, found, name))
        is_copied = write_copy(dump.bytes, &jitdump_framing, folder, name, error);

    mapped_file_close(&dump);
    mapped_file_close(&log);
    return is_copied;
}

bool log_copies_write(struct log_copies *copies, const char *folder, GError **error)
{
    GHashTableIter iterator;
    gpointer value = NULL;
    bool is_complete = true;

    g_hash_table_iter_init(&iterator, copies->logs);
    while (g_hash_table_iter_next(&iterator, NULL, &value)) {
        const struct found_log *found = value;

        if (found->folder_fd >= 0 && !copy_pair(found, folder, is_complete ? error : NULL))
            is_complete = false;
    }

    return is_complete;
}
