#include "record/proc.h"

#include "base/units.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define ANONYMOUS_PATH "//anon"

static bool fail_to_read(uint32_t pid, const char *what, GError **error)
{
    if (errno == ENOENT || errno == ESRCH)
        return fail(error, "there is no process %u", pid);
    return fail(error, "cannot read the %s of process %u: %s%s", what, pid, g_strerror(errno),
                errno == EACCES ? ". Run as its user or as root" : "");
}

bool proc_visit_threads(uint32_t pid, event_callback visit, void *context, GError **error)
{
    g_autofree char *folder = g_strdup_printf("/proc/%u/task", pid);
    DIR *listing = opendir(folder);

    if (!listing)
        return fail_to_read(pid, "threads", error);

    for (const struct dirent *entry; (entry = readdir(listing));) {
        g_autofree char *path = g_build_filename(folder, entry->d_name, "comm", NULL);
        g_autofree char *name = NULL;
        uint32_t tid = (uint32_t)strtoul(entry->d_name, NULL, 10);
        size_t size = 0;

        /* A thread can end at any time. */
        if (!tid || !g_file_get_contents(path, &name, &size, NULL) || !size)
            continue;

        name[size - 1] = '\0';
        visit(context, &(struct event){.type = EVENT_NAME, .pid = pid, .tid = tid, .name = {name}});
    }

    closedir(listing);
    return true;
}

bool proc_parse_mapping(char *line, struct mapping_event *mapping)
{
    char *next = line;

    line[strcspn(line, "\n")] = '\0';
    mapping->start = strtoull(next, &next, 16);
    if (*next != '-')
        return false;

    mapping->size = strtoull(next + 1, &next, 16) - mapping->start;
    if (strlen(next) < strlen(" rwxp"))
        return false;

    mapping->executable = next[strlen(" rw")] == 'x';
    mapping->file_offset = strtoull(next + strlen(" rwxp"), &next, 16);
    if (*next != ' ')
        return false;

    mapping->inode = strtoull(strchrnul(next + 1, ' '), &next, 10);
    next += strspn(next, " ");
    mapping->path = *next && !g_str_has_prefix(next, "[anon:") ? next : ANONYMOUS_PATH;
    return true;
}

bool proc_visit_mappings(uint32_t pid, event_callback visit, void *context, GError **error)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/maps", pid);
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t capacity = 0;

    if (!file)
        return fail_to_read(pid, "mappings", error);

    while (getline(&line, &capacity, file) > 0) {
        struct event event = {.type = EVENT_MAPPING, .pid = pid, .tid = pid};

        if (proc_parse_mapping(line, &event.mapping) && event.mapping.executable)
            visit(context, &event);
    }

    free(line);
    (void)fclose(file);
    return true;
}

int64_t proc_clock_offset(uint32_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/timens_offsets", pid);
    g_autofree char *text = NULL;

    /* A kernel without time namespaces has no such file. */
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return 0;

    /* The first line is "CLOCK SECONDS NANOSECONDS". */
    char *next = strchrnul(text, ' ');
    int64_t seconds = strtoll(next, &next, 10);

    return seconds * (int64_t)NANOSECONDS_PER_SECOND + strtoll(next, NULL, 10);
}
