#include "record/rings.h"

#include "base/hash.h"

#include <errno.h>
#include <perf/core.h>
#include <perf/cpumap.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct rings {
    struct perf_evlist *list;
    struct perf_cpu_map *cpus;
    struct perf_thread_map *threads;
    GPtrArray *events;             /* of struct perf_evsel, which the list owns */
    struct perf_event_attr layout; /* ids and times are in the same place for all events */
    GHashTable *ids;               /* to the index of the event */
    GArray *descriptors;           /* of int */
    GArray *heads;                 /* of struct ring_head */
};

/* Failures come back as an errno too. */
static int print_nothing(enum libperf_print_level level G_GNUC_UNUSED,
                         const char *format G_GNUC_UNUSED, va_list arguments G_GNUC_UNUSED)
{
    return 0;
}

int rings_probe(struct perf_event_attr attr)
{
    struct perf_thread_map *self = perf_thread_map__new_dummy();
    struct perf_evsel *event = perf_evsel__new(&attr);

    perf_thread_map__set_pid(self, 0, 0);
    int failure = -perf_evsel__open(event, NULL, self);

    perf_evsel__close(event);
    perf_evsel__delete(event);
    perf_thread_map__put(self);
    return failure;
}

static void note_ids(struct rings *rings, guint event)
{
    for (int cpu = 0; cpu < perf_cpu_map__nr(rings->cpus); cpu++) {
        for (int thread = 0; thread < perf_thread_map__nr(rings->threads); thread++) {
            struct perf_counts_values counts = {0};

            if (perf_evsel__read(rings->events->pdata[event], cpu, thread, &counts) == 0)
                g_hash_table_insert(rings->ids, number_key(counts.id), number_key(event));
        }
    }
}

/* libperf keeps its descriptors to itself. It has no filters, and its poll spins on a dead thread.
 */
static void find_descriptors(struct rings *rings, const struct ring_event *events)
{
    g_autoptr(GDir) listing = g_dir_open("/proc/self/fd", 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename("/proc/self/fd", name, NULL);
        g_autofree char *target = g_file_read_link(path, NULL);
        int fd = (int)strtol(name, NULL, 10);
        uint64_t id = 0;
        gpointer event = NULL;

        if (g_strcmp0(target, "anon_inode:[perf_event]") != 0 ||
            ioctl(fd, PERF_EVENT_IOC_ID, &id) != 0 ||
            !g_hash_table_lookup_extended(rings->ids, number_key(id), NULL, &event))
            continue;

        g_array_append_val(rings->descriptors, fd);
        if (events[GPOINTER_TO_SIZE(event)].filter)
            ioctl(fd, PERF_EVENT_IOC_SET_FILTER, events[GPOINTER_TO_SIZE(event)].filter);
    }
}

int rings_open(const struct ring_event *events, size_t count, GArray *tids, struct rings **rings)
{
    struct rings *opened = g_new(struct rings, 1);

    libperf_init(print_nothing);
    *rings = opened;
    *opened = (struct rings){
        .list = perf_evlist__new(),
        .cpus = perf_cpu_map__new(NULL),
        .threads = perf_thread_map__new_array((int)tids->len, (pid_t *)tids->data),
        .events = g_ptr_array_new(),
        .layout = events[0].attr,
        .ids = number_table_new(NULL),
        .descriptors = g_array_new(FALSE, FALSE, sizeof(int)),
        .heads = g_array_new(FALSE, FALSE, sizeof(struct ring_head)),
    };

    for (size_t i = 0; i < count; i++) {
        struct perf_event_attr attr = events[i].attr;

        g_ptr_array_add(opened->events, perf_evsel__new(&attr));
        perf_evlist__add(opened->list, opened->events->pdata[i]);
    }
    perf_evlist__set_maps(opened->list, opened->cpus, opened->threads);

    int failure = -perf_evlist__open(opened->list);
    if (failure) {
        g_clear_pointer(rings, rings_free);
        return failure;
    }

    for (guint i = 0; i < count; i++)
        note_ids(opened, i);
    find_descriptors(opened, events);
    return 0;
}

int rings_map(struct rings *rings, unsigned pages)
{
    if (perf_evlist__mmap(rings->list, (int)pages) != 0)
        return errno;

    for (struct perf_mmap *map = NULL; (map = perf_evlist__next_mmap(rings->list, map, false));) {
        struct ring_head head = {.map = map, .ring_size = (size_t)pages * RING_PAGE_SIZE};

        g_array_append_val(rings->heads, head);
    }
    return 0;
}

void rings_free(struct rings *rings)
{
    for (guint i = 0; i < rings->heads->len; i++)
        g_free(g_array_index(rings->heads, struct ring_head, i).joined);

    perf_evlist__delete(rings->list);
    perf_thread_map__put(rings->threads);
    perf_cpu_map__put(rings->cpus);
    g_ptr_array_unref(rings->events);
    g_hash_table_unref(rings->ids);
    g_array_unref(rings->descriptors);
    g_array_unref(rings->heads);
    g_free(rings);
}

size_t rings_size(const struct rings *rings)
{
    return g_array_index(rings->heads, struct ring_head, 0).ring_size;
}

void rings_watch(const struct rings *rings, int epoll_fd)
{
    /* Edges only, because the event of a thread that has ended is always ready. */
    for (guint i = 0; i < rings->descriptors->len; i++)
        epoll_ctl(epoll_fd, EPOLL_CTL_ADD, g_array_index(rings->descriptors, int, i),
                  &(struct epoll_event){.events = EPOLLIN | EPOLLET});
}

void rings_enable(struct rings *rings, size_t event, bool is_on)
{
    if (is_on)
        perf_evsel__enable(rings->events->pdata[event]);
    else
        perf_evsel__disable(rings->events->pdata[event]);
}

/* libperf joins a record that wraps around, but that of Linux 6.1 copies only its first 4 KB. */
static struct record take_record(struct ring_head *head, const uint8_t *start)
{
    size_t size = ((const struct perf_event_header *)start)->size;
    size_t room = head->ring_size - head->offset;

    if (!head->ring) {
        head->ring = start;
        head->joined = g_malloc(RECORD_MAX_SIZE);
    }

    if (size > room) {
        memcpy(head->joined, head->ring + head->offset, room);
        memcpy(head->joined + room, head->ring, size - room);
        start = head->joined;
    }

    head->offset = (head->offset + size) % head->ring_size;
    return record_at(start);
}

bool rings_refill(struct rings *rings)
{
    bool has_found = false;

    for (guint i = 0; i < rings->heads->len; i++) {
        struct ring_head *head = &g_array_index(rings->heads, struct ring_head, i);

        if (head->is_held || perf_mmap__read_init(head->map) != 0)
            continue;

        const union perf_event *start = perf_mmap__read_event(head->map);
        if (!start)
            continue;

        head->record = take_record(head, (const uint8_t *)start);
        head->time = record_time(&rings->layout, &head->record);
        head->is_held = has_found = true;
    }

    return has_found;
}

struct ring_head *rings_earliest(struct rings *rings)
{
    struct ring_head *earliest = NULL;

    for (guint i = 0; i < rings->heads->len; i++) {
        struct ring_head *head = &g_array_index(rings->heads, struct ring_head, i);

        if (head->is_held && (!earliest || head->time < earliest->time))
            earliest = head;
    }

    return earliest;
}

void ring_head_release(struct ring_head *head)
{
    perf_mmap__consume(head->map);
    head->is_held = false;
}

size_t rings_event_of(const struct rings *rings, const struct record *record)
{
    uint64_t id = record_id(&rings->layout, record);

    return GPOINTER_TO_SIZE(g_hash_table_lookup(rings->ids, number_key(id)));
}

uint64_t rings_lost(const struct rings *rings)
{
    uint64_t total = 0;

    for (guint i = 0; i < rings->descriptors->len; i++) {
        struct {
            uint64_t value, id, lost;
        } counts;

        if (read(g_array_index(rings->descriptors, int, i), &counts, sizeof counts) ==
            sizeof counts)
            total += counts.lost;
    }

    return total;
}
