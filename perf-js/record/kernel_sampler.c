#include "record/kernel_sampler.h"

#include "base/hash.h"
#include "code/log_search.h"
#include "record/proc.h"

#include <sys/epoll.h>
#include <unistd.h>

#define WAKE_UPS_AT_ONCE 256

/* Losses are told both by records in the rings and by totals, which overlap. */
struct losses {
    uint64_t in_records;
    uint64_t told;
};

struct kernel_sampler {
    struct sampler base;
    struct warnings *warnings;
    struct kernel_events events;
    struct blocks *blocks;
    int epoll_fd;
    struct ring_head *given; /* the latest event points into it */

    GArray *made_up; /* of struct event: they go before those in the rings */
    guint made_up_given;
    uint64_t made_up_time;
    GStringChunk *texts;

    size_t task_backlog;   /* bytes taken from the task rings since they were last empty */
    GHashTable *recovered; /* the set of pids that are known in full since the latest task loss */
    struct losses sample_losses;
    struct losses task_losses;
};

static void add_made_up(void *context, struct event *event)
{
    struct kernel_sampler *sampler = context;
    struct marker marker;

    /* A marker relates the clocks, so it must tell of the same moment as its event. */
    if (event->type == EVENT_MAPPING && sampler->made_up_time &&
        marker_parse(event->mapping.path, event->mapping.file_offset, &marker)) {
        uint64_t time = sampler->made_up_time + (uint64_t)proc_clock_offset(event->pid);

        event->mapping.file_offset = marker_offset(time);
    }

    const char **text = event->type == EVENT_NAME ? &event->name.text : &event->mapping.path;
    *text = g_string_chunk_insert_const(sampler->texts, *text);
    event->time = sampler->made_up_time;
    g_array_append_val(sampler->made_up, *event);
}

static bool read_process(struct kernel_sampler *sampler, uint32_t pid, GError **error)
{
    return proc_visit_threads(pid, add_made_up, sampler, error) &&
           proc_visit_mappings(pid, add_made_up, sampler, error);
}

/* Gives how many of `total` have not been told yet. */
static uint64_t take_news(struct losses *losses, uint64_t total)
{
    uint64_t news = total - MIN(total, losses->told);

    losses->told += news;
    return news;
}

/* Each process may have lost mappings, and is read again at its next sample. */
static uint64_t take_task_news(struct kernel_sampler *sampler, uint64_t total)
{
    uint64_t news = take_news(&sampler->task_losses, total);

    if (news) {
        warnings_add(sampler->warnings,
                     "the kernel dropped news of mappings or threads, so some code "
                     "may have no name. A higher ulimit -l gives it more room");
        g_hash_table_remove_all(sampler->recovered);
    }
    return news;
}

static bool see_loss(struct kernel_sampler *sampler, bool is_of_tasks, struct event *event)
{
    struct losses *losses = is_of_tasks ? &sampler->task_losses : &sampler->sample_losses;

    losses->in_records += event->lost.count;
    if (is_of_tasks)
        g_hash_table_remove_all(sampler->recovered);

    event->lost.count = is_of_tasks ? take_task_news(sampler, losses->in_records)
                                    : take_news(losses, losses->in_records);
    return event->lost.count > 0;
}

static void add_loss(struct kernel_sampler *sampler, uint64_t count)
{
    struct event event = {.type = EVENT_LOST, .lost.count = count};

    if (count)
        g_array_append_val(sampler->made_up, event);
}

/* A ring tells of a loss only before its next record, which may never come. */
static void add_final_losses(struct kernel_sampler *sampler)
{
    add_loss(sampler, take_task_news(sampler, rings_lost(sampler->events.tasks)));
    add_loss(sampler, take_news(&sampler->sample_losses, rings_lost(sampler->events.samples)));
}

/* Asking for the total interrupts the program, so it waits until a ring may have been full. */
static void check_task_backlog(struct kernel_sampler *sampler)
{
    if (rings_earliest(sampler->events.tasks))
        return;

    if (sampler->task_backlog >= rings_size(sampler->events.tasks) / 2)
        add_loss(sampler, take_task_news(sampler, rings_lost(sampler->events.tasks)));
    sampler->task_backlog = 0;
}

/* Reads the process of a sample from /proc if need be. Its fork may have been lost too. */
static void recover_process(struct kernel_sampler *sampler, const struct record *record)
{
    if (!sampler->task_losses.told || record->type != PERF_RECORD_SAMPLE)
        return;

    size_t index = rings_event_of(sampler->events.samples, record);
    struct sample_links links;
    struct event event;

    if (record_parse(&sampler->events.in_samples[index].attr, record, &event, &links) ==
            PARSE_EVENT &&
        g_hash_table_add(sampler->recovered, number_key(event.pid))) {
        sampler->made_up_time = event.time;
        read_process(sampler, event.pid, NULL);
    }
}

static void see_exit(struct kernel_sampler *sampler, const struct event *event)
{
    if (sampler->blocks)
        blocks_forget_thread(sampler->blocks, event->tid);
    if (event->pid == event->tid)
        g_hash_table_remove(sampler->recovered, number_key(event->pid));
}

/* False if the record is of no use to the recorder. */
static bool interpret(struct kernel_sampler *sampler, const struct record *record, bool is_of_tasks,
                      struct event *event)
{
    size_t index = record->type == PERF_RECORD_SAMPLE
                       ? rings_event_of(sampler->events.samples, record)
                       : RING_SWITCHES;
    struct sample_links links;

    if (record_parse(&sampler->events.in_samples[index].attr, record, event, &links) != PARSE_EVENT)
        return false;

    if (event->type == EVENT_LOST)
        return see_loss(sampler, is_of_tasks, event);
    if (index == RING_BLOCKS)
        return blocks_explain(sampler->blocks, event);

    if (index == RING_CALLS)
        blocks_see_call(sampler->blocks, event);
    else if (event->type == EVENT_EXIT)
        see_exit(sampler, event);
    else if (event->type == EVENT_NAME && event->name.is_exec)
        g_hash_table_add(sampler->recovered, number_key(event->pid));
    return index != RING_CALLS;
}

/*
 * What caused a record was written before it, but perhaps after its ring was found empty. So a
 * head is only the earliest once all empty rings have been looked at again.
 */
static struct ring_head *earliest_head(struct kernel_events *events, bool *is_of_tasks)
{
    for (bool has_found = true; has_found;) {
        has_found = rings_refill(events->samples);
        has_found |= rings_refill(events->tasks);
    }

    struct ring_head *task = rings_earliest(events->tasks);
    struct ring_head *sample = rings_earliest(events->samples);

    *is_of_tasks = task && (!sample || task->time <= sample->time);
    return *is_of_tasks ? task : sample;
}

static bool next(struct sampler *base, struct event *event)
{
    struct kernel_sampler *sampler = (struct kernel_sampler *)base;
    bool is_of_tasks = false;

    for (;;) {
        g_clear_pointer(&sampler->given, ring_head_release);

        if (sampler->made_up_given < sampler->made_up->len) {
            *event = g_array_index(sampler->made_up, struct event, sampler->made_up_given++);
            return true;
        }
        sampler->made_up_given = sampler->made_up->len = 0;

        struct ring_head *head = earliest_head(&sampler->events, &is_of_tasks);

        check_task_backlog(sampler);
        if (head)
            recover_process(sampler, &head->record);
        if (sampler->made_up->len)
            continue;
        if (!head)
            return false;

        sampler->given = head;
        if (is_of_tasks)
            sampler->task_backlog += sizeof(struct perf_event_header) + head->record.body.size;
        if (interpret(sampler, &sampler->given->record, is_of_tasks, event))
            return true;
    }
}

static void wait_for_records(struct sampler *base, int limit_ms)
{
    struct epoll_event ready[WAKE_UPS_AT_ONCE];

    epoll_wait(((struct kernel_sampler *)base)->epoll_fd, ready, WAKE_UPS_AT_ONCE, limit_ms);
}

static void set_sampling(struct sampler *base, bool is_on)
{
    struct kernel_sampler *sampler = (struct kernel_sampler *)base;

    /* Backwards, so that the call in which a thread blocks has been seen. */
    for (size_t i = sampler->events.count; i-- > RING_SAMPLED;)
        rings_enable(sampler->events.samples, i, is_on);

    if (!is_on)
        add_final_losses(sampler);
}

static void free_sampler(struct sampler *base)
{
    struct kernel_sampler *sampler = (struct kernel_sampler *)base;

    close(sampler->epoll_fd);
    kernel_events_close(&sampler->events);
    g_clear_pointer(&sampler->blocks, blocks_free);
    g_array_unref(sampler->made_up);
    g_string_chunk_free(sampler->texts);
    g_hash_table_unref(sampler->recovered);
    g_free(sampler);
}

/* Mappings are followed before they are read, so that none falls in between. */
static bool attach(struct kernel_sampler *sampler, const struct kernel_request *request,
                   GError **error)
{
    rings_enable(sampler->events.tasks, 0, true);
    if (!read_process(sampler, request->pid, error))
        return false;

    rings_enable(sampler->events.samples, RING_SWITCHES, true);
    if (request->is_on)
        set_sampling(&sampler->base, true);
    return true;
}

struct sampler *kernel_sampler_new(const struct kernel_request *request, struct warnings *warnings,
                                   GError **error)
{
    struct kernel_sampler *sampler = g_new(struct kernel_sampler, 1);

    *sampler = (struct kernel_sampler){
        .base = {next, wait_for_records, set_sampling, free_sampler},
        .warnings = warnings,
        .blocks = request->off_cpu ? blocks_new(error) : NULL,
        .epoll_fd = epoll_create1(EPOLL_CLOEXEC),
        .made_up = g_array_new(FALSE, FALSE, sizeof(struct event)),
        .texts = g_string_chunk_new(PATH_MAX),
        .recovered = number_table_new(NULL),
    };

    if ((request->off_cpu && !sampler->blocks) ||
        !kernel_events_open(&sampler->events, request, sampler->blocks, error) ||
        (request->is_running && !attach(sampler, request, error))) {
        free_sampler(&sampler->base);
        return NULL;
    }

    rings_watch(sampler->events.tasks, sampler->epoll_fd);
    rings_watch(sampler->events.samples, sampler->epoll_fd);
    return &sampler->base;
}
