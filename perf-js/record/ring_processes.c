#include "record/ring_processes.h"

#include <errno.h>
#include <signal.h>

#include "base/hash.h"
#include "base/units.h"
#include "code/log_search.h"
#include "format/side_log.h"
#include "record/clock.h"

/* A new library shows at once if it is sampled, but only this often if it is just a caller. */
#define MAPPINGS_LIFETIME (100 * NANOSECONDS_PER_MILLISECOND)

#define PRUNE_INTERVAL NANOSECONDS_PER_SECOND

struct process {
    uint32_t pid;
    uint64_t image;
    uint64_t agent_address;
    uint64_t log_id;    /* from its clock marker; 0 until one is seen */
    uint64_t read_time; /* of the mappings */
    uint64_t end_time;  /* when it was found to be gone, or 0 */
    GArray *mappings;   /* of struct mapping_event, by address */
    GHashTable *names;  /* tid to the thread's name */
};

struct ring_processes {
    event_callback emit;
    void *context;
    GHashTable *by_pid;
    uint64_t prune_time;
};

static void clear_mapping(gpointer data)
{
    g_free((char *)((struct mapping_event *)data)->path);
}

static GArray *mappings_new(void)
{
    GArray *mappings = g_array_new(false, false, sizeof(struct mapping_event));

    g_array_set_clear_func(mappings, clear_mapping);
    return mappings;
}

static void keep_mapping(void *mappings, struct event *event)
{
    struct mapping_event copy = event->mapping;

    copy.path = g_strdup(copy.path);
    g_array_append_val(mappings, copy);
}

static int compare_address(const void *key, const void *element)
{
    uint64_t address = *(const uint64_t *)key;
    const struct mapping_event *mapping = element;

    return address < mapping->start ? -1 : address - mapping->start >= mapping->size;
}

static const struct mapping_event *find_mapping(const GArray *mappings, uint64_t address)
{
    if (!mappings->len)
        return NULL;
    return bsearch(&address, mappings->data, mappings->len, sizeof(struct mapping_event),
                   compare_address);
}

static bool has_mapping(const GArray *mappings, const struct mapping_event *mapping)
{
    const struct mapping_event *known = find_mapping(mappings, mapping->start);

    return known && known->start == mapping->start && known->size == mapping->size &&
           known->file_offset == mapping->file_offset && known->inode == mapping->inode &&
           strcmp(known->path, mapping->path) == 0;
}

/* Returns the id of the log that the mapping is a clock marker of, or 0. */
static uint64_t marked_log(const struct mapping_event *mapping)
{
    struct marker marker;

    return marker_parse(mapping->path, mapping->file_offset, &marker) ? marker.log_id : 0;
}

/* By the time that mappings are read, the process may have ended or called exec. */
static bool is_same_image(const struct process *process, const GArray *mappings)
{
    const struct mapping_event *agent = find_mapping(mappings, process->agent_address);

    if (!agent || (process->mappings->len && !has_mapping(process->mappings, agent)))
        return false;

    for (guint i = 0; process->log_id && i < mappings->len; i++) {
        uint64_t log_id = marked_log(&g_array_index(mappings, struct mapping_event, i));

        if (log_id && log_id != process->log_id)
            return false;
    }

    return true;
}

static void emit_mapping(struct ring_processes *processes, struct process *process,
                         const struct mapping_event *mapping, uint64_t time)
{
    struct event event = {
        .type = EVENT_MAPPING,
        .time = time,
        .pid = process->pid,
        .tid = process->pid,
        .mapping = *mapping,
    };
    uint64_t log_id = marked_log(mapping);

    /* Samples are on the log's own clock. One marker that shows its event's time says so. */
    if (log_id) {
        if (process->log_id)
            return;

        process->log_id = log_id;
        event.mapping.file_offset = marker_offset(time);
    }

    processes->emit(processes->context, &event);
}

static void read_mappings(struct ring_processes *processes, struct process *process, uint64_t time)
{
    g_autoptr(GArray) mappings = mappings_new();

    process->read_time = clock_now();
    if (!proc_visit_mappings(process->pid, keep_mapping, mappings, NULL) ||
        !is_same_image(process, mappings))
        return;

    for (guint i = 0; i < mappings->len; i++) {
        const struct mapping_event *mapping = &g_array_index(mappings, struct mapping_event, i);

        if (!has_mapping(process->mappings, mapping))
            emit_mapping(processes, process, mapping, time);
    }

    g_array_unref(process->mappings);
    process->mappings = g_steal_pointer(&mappings);
}

static bool needs_mappings(const struct process *process, const struct ring_message *message,
                           uint64_t time)
{
    if (time < process->read_time)
        return false;

    return message->type != RING_SAMPLE || !process->log_id ||
           time - process->read_time > MAPPINGS_LIFETIME ||
           !find_mapping(process->mappings, (uint64_t)message->registers[REG_RIP]);
}

static void name_thread(struct ring_processes *processes, struct process *process, uint32_t tid,
                        const char *name, uint64_t time)
{
    if (g_strcmp0(g_hash_table_lookup(process->names, number_key(tid)), name) == 0)
        return;

    struct event event = {
        .type = EVENT_NAME,
        .time = time,
        .pid = process->pid,
        .tid = tid,
        .name = {.text = name, .is_exec = g_hash_table_size(process->names) == 0},
    };

    g_hash_table_insert(process->names, number_key(tid), g_strdup(name));
    processes->emit(processes->context, &event);
}

static struct process *process_new(const struct ring_message *message)
{
    struct process *process = g_new(struct process, 1);

    *process = (struct process){
        .pid = message->pid,
        .image = message->image,
        .agent_address = message->agent_address,
        .mappings = mappings_new(),
        .names = number_table_new(g_free),
    };
    return process;
}

static void process_free(gpointer data)
{
    struct process *process = data;

    g_array_unref(process->mappings);
    g_hash_table_unref(process->names);
    g_free(process);
}

struct ring_processes *ring_processes_new(event_callback emit, void *context)
{
    struct ring_processes *processes = g_new0(struct ring_processes, 1);

    processes->emit = emit;
    processes->context = context;
    processes->by_pid = number_table_new(process_free);
    return processes;
}

void ring_processes_free(struct ring_processes *processes)
{
    g_hash_table_unref(processes->by_pid);
    g_free(processes);
}

void ring_processes_explain(struct ring_processes *processes, const struct ring_message *message,
                            uint64_t time)
{
    struct process *process = g_hash_table_lookup(processes->by_pid, number_key(message->pid));
    g_autofree char *name = g_strndup(message->thread_name, SAMPLE_RING_NAME_SIZE - 1);

    /* Any message can start an image, since RING_START may have found the ring full. */
    if (!process || process->image != message->image) {
        process = process_new(message);
        g_hash_table_insert(processes->by_pid, number_key(process->pid), process);
        name_thread(processes, process, process->pid, name, time);
    }

    name_thread(processes, process, message->tid, name, time);
    if (needs_mappings(process, message, time))
        read_mappings(processes, process, time);
}

/* A process that is gone stays until the next round, for its messages that are still unread. */
static gboolean is_over(G_GNUC_UNUSED gpointer key, gpointer value, gpointer time)
{
    struct process *process = value;

    if (kill((pid_t)process->pid, 0) == 0 || errno != ESRCH)
        return false;

    if (!process->end_time)
        process->end_time = clock_now();
    return process->end_time < *(const uint64_t *)time;
}

void ring_processes_prune(struct ring_processes *processes, uint64_t time)
{
    if (time - processes->prune_time < PRUNE_INTERVAL)
        return;

    processes->prune_time = time;
    g_hash_table_foreach_remove(processes->by_pid, is_over, &time);
}
