#include "api/private_logs.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/dump.h"
#include "agent/folder.h"
#include "agent/log.h"
#include "v8/attach.h"

static struct private_log private_logs[PRIVATE_LOG_COUNT];
static size_t private_count;

static void unlink_log(const char *folder, const char *name, int fd)
{
    char path[PATH_MAX + NAME_MAX + 1];

    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (!*name || unlink(path) != 0)
        return;

    snprintf(private_logs[private_count].name, sizeof private_logs[0].name, "%s", name);
    private_logs[private_count++].fd = fd;
}

/* If the agent is already running, the folder stays empty. */
static void attach_first_isolate(void)
{
    static char folder[PATH_MAX];

    snprintf(folder, sizeof folder, "%s/perfjs-XXXXXX", folder_for_temporary_files());
    bool has_folder = mkdtemp(folder) != NULL;

    settings_load_late(has_folder ? folder : NULL);
    v8_attach();

    if (has_folder) {
        unlink_log(folder, log_name(), log_descriptor());
        unlink_log(folder, dump_path(), dump_descriptor());
        rmdir(folder);
    }
}

size_t private_logs_attach(struct private_log logs[PRIVATE_LOG_COUNT])
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, attach_first_isolate);
    v8_attach();

    memcpy(logs, private_logs, sizeof private_logs);
    return private_count;
}
