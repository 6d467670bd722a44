#include "agent/folder.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/side_log.h"

#define OPEN_FLAGS (O_PATH | O_DIRECTORY | O_CLOEXEC)

/* Follows a symbolic link only if it is this user's or root's. */
static int open_unless_redirected(const char *path)
{
    struct stat link;

    if (lstat(path, &link) == 0 && S_ISLNK(link.st_mode) &&
        (link.st_uid == geteuid() || link.st_uid == 0))
        return open(path, OPEN_FLAGS);
    return open(path, OPEN_FLAGS | O_NOFOLLOW);
}

static int open_named(char *path)
{
    /* A slash at the end would make the kernel follow any link. */
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--)
        path[length - 1] = '\0';

    int fd = open_unless_redirected(path);
    if (fd >= 0)
        return fd;

    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, FOLDER_MODE);
        *slash = '/';
    }

    mkdir(path, FOLDER_MODE);
    return open_unless_redirected(path);
}

/* The temporary directory is shared, so another user may have taken the name first. */
static int open_private(const char *path)
{
    mkdir(path, FOLDER_MODE);

    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return -1;

    struct stat status;
    if (fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
        ((status.st_mode & ACCESSPERMS) == FOLDER_MODE || fchmod(fd, FOLDER_MODE) == 0))
        return fd;

    close(fd);
    return -1;
}

const char *folder_for_temporary_files(void)
{
    const char *named = secure_getenv("TMPDIR");

    return named && *named ? named : "/tmp";
}

static int format_default_path(char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%s/" DEFAULT_LOG_FOLDER_FORMAT, folder_for_temporary_files(),
                    geteuid());
}

int folder_open(const char *named, char path[PATH_MAX])
{
    int length = named ? snprintf(path, PATH_MAX, "%s", named) : format_default_path(path);
    if (length >= PATH_MAX)
        return -1;

    int fd = named ? open_named(path) : open_private(path);

    char absolute[PATH_MAX];
    if (fd >= 0 && realpath(path, absolute))
        memcpy(path, absolute, strlen(absolute) + 1);
    return fd;
}
