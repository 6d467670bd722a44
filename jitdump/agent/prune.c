#include "agent/prune.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "agent/dump.h"
#include "agent/span.h"
#include "format/jitdump.h"
#include "format/side_log.h"

/* An empty file, whose time of modification is that of the latest scan. */
#define STAMP_NAME "pruned"
#define SCAN_INTERVAL_SECONDS 10

/* A small file system, such as a tmpfs, would be full long before the cap was reached. */
#define FILE_SYSTEM_SHARES 4

#define NAME_SIZE 64
#define FIRST_CAPACITY 256U
#define OPEN_FLAGS (O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)

struct log_entry {
    struct timespec modified;
    char name[NAME_SIZE];
};

struct log_list {
    struct log_entry *entries;
    size_t count;
    size_t capacity;
};

void prune_protect(int log)
{
    flock(log, LOCK_EX | LOCK_NB);
}

static bool is_due(int folder)
{
    struct stat stamp;

    return fstatat(folder, STAMP_NAME, &stamp, AT_SYMLINK_NOFOLLOW) != 0 ||
           labs(time(NULL) - stamp.st_mtime) >= SCAN_INTERVAL_SECONDS;
}

static uint64_t size_on_disk(const struct stat *status)
{
    return (uint64_t)status->st_blocks * S_BLKSIZE;
}

static void add_if_log(struct log_list *logs, const char *name, const struct stat *status)
{
    struct span text = span_of(name);

    if (text.size >= NAME_SIZE || !span_starts_with(text, SIDE_LOG_PREFIX) ||
        !span_ends_with(text, SIDE_LOG_SUFFIX))
        return;

    if (logs->count == logs->capacity) {
        size_t capacity = MAX(2 * logs->capacity, FIRST_CAPACITY);
        struct log_entry *entries = reallocarray(logs->entries, capacity, sizeof *entries);
        if (!entries)
            return;

        logs->entries = entries;
        logs->capacity = capacity;
    }

    struct log_entry *entry = &logs->entries[logs->count++];
    entry->modified = status->st_mtim;
    memcpy(entry->name, name, text.size + 1);
}

/* Returns the size of a folder's files. With `logs`, lists those and counts subfolders too. */
static uint64_t measure(int parent, const char *name, struct log_list *logs)
{
    int fd = openat(parent, name, OPEN_FLAGS | O_DIRECTORY);
    if (fd < 0)
        return 0;

    DIR *listing = fdopendir(fd);
    if (!listing) {
        close(fd);
        return 0;
    }

    uint64_t total = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct stat status;
        if (entry->d_name[0] == '.' ||
            fstatat(fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;

        if (S_ISREG(status.st_mode))
            total += size_on_disk(&status);

        if (logs && S_ISREG(status.st_mode))
            add_if_log(logs, entry->d_name, &status);
        else if (logs && S_ISDIR(status.st_mode))
            total += measure(fd, entry->d_name, NULL);
    }

    closedir(listing);
    return total;
}

/* Returns the space that was freed, as do the next two. */
static uint64_t delete_file(int folder, const char *path, int fd)
{
    struct stat status;

    return fstat(fd, &status) == 0 && unlinkat(folder, path, 0) == 0 ? size_on_disk(&status) : 0;
}

/* A jitdump is named by a pid, so it may be that of another process. */
static uint64_t delete_dump(int folder, const char *path, const struct side_log_header *log)
{
    int fd = openat(folder, path, OPEN_FLAGS);
    if (fd < 0)
        return 0;

    struct jitdump_header header;
    bool belongs = read(fd, &header, sizeof header) == sizeof header &&
                   header.padding == (uint32_t)log->id && header.time == log->time;
    uint64_t freed = belongs ? delete_file(folder, path, fd) : 0;

    close(fd);
    return freed;
}

static uint64_t delete_if_dead(int folder, const char *name)
{
    int fd = openat(folder, name, OPEN_FLAGS);
    if (fd < 0)
        return 0;

    struct side_log_header log;
    uint64_t freed = 0;

    /* A log without a header may be so new that it has no lock yet. */
    if (read(fd, &log, sizeof log) == sizeof log &&
        memcmp(log.magic, SIDE_LOG_MAGIC, sizeof log.magic) == 0 &&
        flock(fd, LOCK_EX | LOCK_NB) == 0) {
        char path[NAME_SIZE];

        snprintf(path, sizeof path, DUMP_NAME_FORMAT, log.pid);
        freed += delete_dump(folder, path, &log);

        snprintf(path, sizeof path, LOG_ID_FORMAT "/" DUMP_NAME_FORMAT, log.id, log.pid);
        freed += delete_dump(folder, path, &log);

        snprintf(path, sizeof path, LOG_ID_FORMAT, log.id);
        unlinkat(folder, path, AT_REMOVEDIR);
        freed += delete_file(folder, name, fd);
    }

    close(fd);
    return freed;
}

static int compare_ages(const void *left, const void *right)
{
    const struct timespec *a = &((const struct log_entry *)left)->modified;
    const struct timespec *b = &((const struct log_entry *)right)->modified;

    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? -1 : 1;
    return (int)(a->tv_nsec - b->tv_nsec);
}

static void delete_oldest(int folder, uint64_t cap)
{
    struct statvfs system;
    if (fstatvfs(folder, &system) == 0 && system.f_blocks > 0)
        cap = MIN(cap, system.f_blocks * system.f_frsize / FILE_SYSTEM_SHARES);

    struct log_list logs = {0};
    uint64_t total = measure(folder, ".", &logs);

    if (total > cap && logs.count > 0)
        qsort(logs.entries, logs.count, sizeof *logs.entries, compare_ages);

    uint64_t freed = 0;
    for (size_t i = 0; i < logs.count && total > cap + freed; i++)
        freed += delete_if_dead(folder, logs.entries[i].name);

    free(logs.entries);
}

void prune_folder(int folder, uint64_t max_total_size)
{
    if (!is_due(folder))
        return;

    int stamp = openat(folder, STAMP_NAME, OPEN_FLAGS | O_CREAT, S_IRUSR | S_IWUSR);
    if (stamp < 0)
        return;

    /* Two processes that pruned at once would each delete the whole excess. */
    if (flock(stamp, LOCK_EX | LOCK_NB) == 0 && futimens(stamp, NULL) == 0)
        delete_oldest(folder, max_total_size);

    close(stamp);
}
