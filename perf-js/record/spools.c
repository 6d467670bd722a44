#include "record/spools.h"

#include "format/script_source.h"
#include "record/allowances.h"
#include "record/log_names.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_SPOOLS 4096U
#define SPARED_DESCRIPTORS 128U
#define MAX_TOTAL_SIZE (UINT64_C(4) << 30)

struct spool {
    char *path;
    int fd;
};

struct spools {
    char *log_folder;
    char *folder;
    int lock_fd;  /* -1 once no more spools are wanted */
    GArray *held; /* of struct spool */
    guint max_count;
    struct warnings *warnings;
};

static void clear_spool(gpointer data)
{
    struct spool *spool = data;

    close(spool->fd);
    g_free(spool->path);
}

/* The rest of the recorder needs descriptors more. */
static guint spool_allowance(void)
{
    uint64_t limit = MAX(raise_descriptor_limit(), SPARED_DESCRIPTORS);

    return (guint)MIN(MAX_SPOOLS, (limit - SPARED_DESCRIPTORS) / 2);
}

/* The paths of the spools that have names. */
static GPtrArray *list_spools(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = open_real_folder(folder);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (is_log_id(name))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    return paths;
}

void spools_remove(const char *log_folder)
{
    g_autofree char *folder = g_build_filename(log_folder, SPOOL_FOLDER, NULL);
    g_autoptr(GPtrArray) paths = list_spools(folder);

    for (guint i = 0; i < paths->len; i++)
        unlink(paths->pdata[i]);
    rmdir(folder);
}

struct spools *spools_new(const char *log_folder, struct warnings *warnings)
{
    struct spools *spools = g_new(struct spools, 1);

    *spools = (struct spools){
        .log_folder = g_strdup(log_folder),
        .folder = g_build_filename(log_folder, SPOOL_FOLDER, NULL),
        .held = g_array_new(FALSE, FALSE, sizeof(struct spool)),
        .max_count = spool_allowance(),
        .warnings = warnings,
    };
    g_array_set_clear_func(spools->held, clear_spool);

    mkdir(spools->folder, S_IRWXU);
    spools->lock_fd = open(spools->folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (spools->lock_fd >= 0 && flock(spools->lock_fd, LOCK_EX | LOCK_NB) == 0)
        return spools;

    warnings_add(warnings, "cannot use %s (%s), so only sources that are in files were kept",
                 spools->folder, g_strerror(errno));
    spools_free(spools);
    return NULL;
}

static void stop_asking(struct spools *spools)
{
    if (spools->lock_fd >= 0)
        close(spools->lock_fd);
    spools->lock_fd = -1;
}

static uint64_t total_size(const struct spools *spools)
{
    uint64_t total = 0;
    struct stat status;

    for (guint i = 0; i < spools->held->len; i++) {
        if (fstat(g_array_index(spools->held, struct spool, i).fd, &status) == 0)
            total += (uint64_t)status.st_size;
    }
    return total;
}

static void take_over(struct spools *spools, const char *path)
{
    int fd = spools->held->len < spools->max_count
                 ? open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
                 : -1;

    if (fd >= 0)
        g_array_append_vals(spools->held, &(struct spool){g_strdup(path), fd}, 1);
    unlink(path);
}

void spools_collect(struct spools *spools)
{
    g_autoptr(GPtrArray) paths = list_spools(spools->folder);

    for (guint i = 0; i < paths->len; i++)
        take_over(spools, paths->pdata[i]);

    if (!paths->len || spools->lock_fd < 0 ||
        (spools->held->len < spools->max_count && total_size(spools) < MAX_TOTAL_SIZE))
        return;

    stop_asking(spools);
    warnings_add(spools->warnings,
                 "copying scripts stopped after %u processes, for lack of descriptors or space. "
                 "Of the others, sources were kept if they are in files that have not changed",
                 spools->held->len);
}

void spools_finish(struct spools *spools)
{
    stop_asking(spools);
    spools_collect(spools);

    for (guint i = 0; i < spools->held->len; i++) {
        const struct spool *spool = &g_array_index(spools->held, struct spool, i);
        g_autofree char *target = g_strdup_printf("/proc/self/fd/%d", spool->fd);

        if (symlink(target, spool->path) != 0)
            warnings_add(spools->warnings,
                         "cannot use %s (%s), so only sources that are in files were kept",
                         spools->folder, g_strerror(errno));
    }
}

void spools_free(struct spools *spools)
{
    stop_asking(spools);
    spools_remove(spools->log_folder);

    g_array_unref(spools->held);
    g_free(spools->folder);
    g_free(spools->log_folder);
    g_free(spools);
}
