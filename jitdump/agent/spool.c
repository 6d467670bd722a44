#include "agent/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

#include "agent/log_file.h"
#include "format/script_source.h"
#include "format/side_log.h"

#define MAX_SPOOL_SIZE (UINT64_C(512) << 20)
#define NAME_SIZE 32

static struct log_file file;
static bool is_open;
static uint64_t size_not_from_files;

void spool_open(int folder, uint64_t log_id, uint64_t max_size)
{
    int spools = openat(folder, SPOOL_FOLDER, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (spools < 0)
        return;

    char name[NAME_SIZE];
    snprintf(name, sizeof name, LOG_ID_FORMAT, log_id);

    /* A recorder that was killed leaves its folder, but not its lock. */
    if (flock(spools, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        is_open = log_file_create(&file, spools, name, MIN(max_size, MAX_SPOOL_SIZE));
    close(spools);
}

bool spool_is_open(void)
{
    return is_open;
}

bool spool_add(struct span text, bool is_from_file, uint64_t *offset)
{
    size_t size = log_file_align(text.size);

    if (!is_from_file && size_not_from_files + size > file.max_size / 2) {
        errno = EFBIG;
        return false;
    }

    void *copy = log_file_reserve(&file, size);
    if (!copy)
        return false;

    memcpy(copy, text.data, text.size);
    *offset = file.used;
    file.used += size;
    size_not_from_files += is_from_file ? 0 : size;
    return true;
}
