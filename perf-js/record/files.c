#include "record/files.h"

#include "record/log_names.h"
#include "record/spools.h"
#include "sources/kept_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define OLD_SUFFIX ".old"
#define OLDEST_NAME "data"

/* The folder stays if the user has put something in it. */
static void remove_logs(const char *folder)
{
    g_autoptr(GDir) listing = open_real_folder(folder);

    if (listing)
        spools_remove(folder);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        if (is_own_file(name))
            unlink(path);
        else if (is_log_id(name))
            remove_logs(path);
    }

    rmdir(folder);
}

static bool move(const char *from, const char *to, GError **error)
{
    return rename(from, to) == 0 ||
           fail(error, "cannot move %s to %s: %s", from, to, g_strerror(errno));
}

static bool move_each_log(const char *from, const char *to, GError **error)
{
    g_autoptr(GDir) listing = open_real_folder(from);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *source = g_build_filename(from, name, NULL);
        g_autofree char *target = g_build_filename(to, name, NULL);

        if ((is_own_file(name) || is_log_id(name)) && !move(source, target, error))
            return false;
    }

    return true;
}

/* Replaces the recording `to`. */
static bool move_recording(const char *from, const char *to, GError **error)
{
    g_autofree char *from_logs = g_strconcat(from, LOG_FOLDER_SUFFIX, NULL);
    g_autofree char *to_logs = g_strconcat(to, LOG_FOLDER_SUFFIX, NULL);

    if (!move(from, to, error))
        return false;

    if (!g_file_test(from_logs, G_FILE_TEST_IS_SYMLINK))
        spools_remove(from_logs);
    remove_logs(to_logs);
    return rename(from_logs, to_logs) == 0 || errno == ENOENT ||
           move_each_log(from_logs, to_logs, error);
}

/* Whether a command can run is known only once it does, and by then its logs need their folder. */
static bool set_oldest_aside(struct recording_files *files, const char *old, GError **error)
{
    g_autofree char *logs = g_strconcat(old, LOG_FOLDER_SUFFIX, NULL);
    g_autofree char *folder = g_strconcat(old, ".XXXXXX", NULL);

    if (!g_file_test(old, G_FILE_TEST_IS_REGULAR))
        return true;
    if (!g_mkdtemp(folder))
        return fail(error, "cannot create a folder beside %s: %s", old, g_strerror(errno));

    g_autofree char *oldest = g_build_filename(folder, OLDEST_NAME, NULL);

    files->oldest_folder = g_steal_pointer(&folder);
    return move(old, oldest, error) && move_each_log(logs, files->oldest_folder, error);
}

static void put_back(struct recording_files *files)
{
    g_autofree char *old = g_strconcat(files->path, OLD_SUFFIX, NULL);
    g_autofree char *logs = g_strconcat(old, LOG_FOLDER_SUFFIX, NULL);
    g_autofree char *folder = g_steal_pointer(&files->oldest_folder);

    if ((files->has_moved_earlier && !move_recording(old, files->path, NULL)) || !folder)
        return;

    g_autofree char *oldest = g_build_filename(folder, OLDEST_NAME, NULL);

    move(oldest, old, NULL);
    mkdir(logs, S_IRWXU);
    move_each_log(folder, logs, NULL);
    rmdir(folder);
}

static bool make_room(struct recording_files *files, GError **error)
{
    g_autofree char *old = g_strconcat(files->path, OLD_SUFFIX, NULL);
    struct stat status;

    if (lstat(files->path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s is not a regular file; name another with -o", files->path);

    /* An empty file is not worth the recording that it would replace. */
    if (!status.st_size) {
        unlink(files->path);
        return true;
    }

    bool is_moved = set_oldest_aside(files, old, error) && move_recording(files->path, old, error);

    /* The file may have moved though its logs could not. */
    files->has_moved_earlier = lstat(files->path, &status) != 0;
    return is_moved;
}

/* Logs that are left in it may belong to a recording that was renamed, so they stay. */
static bool make_log_folder(const char *folder, GError **error)
{
    struct stat status;

    if (mkdir(folder, S_IRWXU) != 0 && errno != EEXIST)
        return fail(error, "cannot create %s: %s", folder, g_strerror(errno));
    if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return fail(error, "%s is not a folder of yours; remove it or use -o", folder);

    g_autofree char *mark = g_build_filename(folder, KEPT_FILES_MARK, NULL);

    chmod(folder, S_IRWXU);
    unlink(mark);
    spools_remove(folder);
    return true;
}

static bool create_file(struct recording_files *files, GError **error)
{
    files->fd = open(files->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return files->fd >= 0 || fail(error, "cannot create %s: %s", files->path, g_strerror(errno));
}

bool recording_files_create(struct recording_files *files, const char *path, GError **error)
{
    g_autofree char *folder = g_strconcat(path, LOG_FOLDER_SUFFIX, NULL);

    *files = (struct recording_files){.path = path};
    if (!make_room(files, error) || !create_file(files, error)) {
        put_back(files);
        return false;
    }
    if (make_log_folder(folder, error))
        return true;

    close(files->fd);
    recording_files_undo(files);
    return false;
}

void recording_files_keep(struct recording_files *files)
{
    g_autofree char *folder = g_steal_pointer(&files->oldest_folder);

    if (!folder)
        return;

    g_autofree char *oldest = g_build_filename(folder, OLDEST_NAME, NULL);

    unlink(oldest);
    remove_logs(folder);
}

void recording_files_undo(struct recording_files *files)
{
    g_autofree char *folder = g_strconcat(files->path, LOG_FOLDER_SUFFIX, NULL);

    unlink(files->path);
    rmdir(folder);
    put_back(files);
}
