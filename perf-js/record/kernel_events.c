#include "record/kernel_events.h"

#include "base/x86_64.h"
#include "perfdata/event_names.h"
#include "record/allowances.h"
#include "record/proc.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define STACK_COPY_BYTES 65528U /* the most that the kernel takes */

#define BIT(number) (UINT64_C(1) << (number))
#define GENERAL_REGISTERS ((BIT(REGISTER_CS) - 1) | (BIT(REGISTER_COUNT) - BIT(REGISTER_R8)))

/* In pages. A sample takes 16 of them, however shallow its stack. */
#define LARGEST_RING 2048U
#define SMALLEST_RING 32U
#define LARGEST_TOTAL 32768U
#define SMALLEST_BATCHED_RING 512U
#define SMALLEST_TASK_RING 4U
#define SAMPLE_PAGES_PER_TASK_PAGE 32U

#define ATTACH_ATTEMPTS 20

static long read_setting(const char *name, long otherwise)
{
    g_autofree char *path = g_strconcat("/proc/sys/kernel/", name, NULL);
    g_autofree char *text = NULL;

    return g_file_get_contents(path, &text, NULL, NULL) ? strtol(text, NULL, 10) : otherwise;
}

static struct perf_event_attr dummy_attr(struct kernel_access access)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_period = 1,
        .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .read_format = PERF_FORMAT_ID | (access.counts_losses ? PERF_FORMAT_LOST : 0),
        .disabled = 1,
        .inherit = 1,
        .exclude_kernel = !access.sees_kernel,
        .exclude_callchain_kernel = !access.sees_kernel,
        .exclude_hv = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .watermark = 1,
    };
}

struct kernel_access kernel_access_probe(void)
{
    struct kernel_access access = {0};
    int failure = rings_probe(dummy_attr(access));

    if (failure == EACCES || failure == EPERM || failure == ENOSYS)
        return (struct kernel_access){.refusal = failure};

    access.sees_kernel = !rings_probe(dummy_attr((struct kernel_access){.sees_kernel = true}));
    access.counts_losses = !rings_probe(dummy_attr((struct kernel_access){.counts_losses = true}));
    return access;
}

char *kernel_access_explain(struct kernel_access access)
{
    bool is_by_setting = access.refusal == EACCES && read_setting("perf_event_paranoid", 0) > 2;

    return g_strdup_printf("perf events are forbidden here (to allow them: %ssysctl "
                           "kernel.perf_event_paranoid=2)",
                           is_by_setting ? "sudo " : "--cap-add PERFMON for a container, and ");
}

static void ask_for_stacks(struct perf_event_attr *attr)
{
    attr->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr->sample_regs_user = GENERAL_REGISTERS;
    attr->sample_stack_user = STACK_COPY_BYTES;
    attr->exclude_callchain_user = 1;
    if (!attr->exclude_kernel)
        attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
}

static void describe_samples(struct kernel_events *events, const struct kernel_request *request,
                             const struct blocks *blocks, unsigned pages)
{
    struct ring_event *list = events->in_samples;

    events->count = blocks ? RING_EVENT_LIMIT : RING_BLOCKS;
    for (size_t i = 0; i < events->count; i++) {
        struct perf_event_attr *attr = &list[i].attr;

        *attr = dummy_attr(request->access);
        attr->inherit = !request->tid;
        attr->enable_on_exec = !request->is_running && (request->is_on || i == RING_SWITCHES);

        /* Each wake-up costs CPU time, but a small ring has no room to wait. */
        attr->wakeup_watermark =
            pages >= SMALLEST_BATCHED_RING ? pages * RING_PAGE_SIZE / 4 : STACK_COPY_BYTES / 2;

        if (i != RING_SWITCHES)
            attr->sample_type |= PERF_SAMPLE_IP;
    }

    list[RING_SWITCHES].attr.context_switch = 1;

    struct perf_event_attr *sampled = &list[RING_SAMPLED].attr;
    sampled->type = request->event->type;
    sampled->config = request->event->config;
    sampled->freq = 1;
    sampled->sample_freq = request->event->sample_freq;
    sampled->sample_type |= PERF_SAMPLE_PERIOD;
    ask_for_stacks(sampled);

    if (!blocks)
        return;

    for (size_t i = RING_BLOCKS; i <= RING_CALLS; i++) {
        list[i].attr.type = PERF_TYPE_TRACEPOINT;
        list[i].attr.sample_type |= PERF_SAMPLE_RAW;
    }
    list[RING_CALLS].attr.config = blocks_call_tracepoint(blocks);
    list[RING_BLOCKS].attr.config = blocks_switch_tracepoint(blocks);
    list[RING_BLOCKS].filter = BLOCKS_FILTER;
    ask_for_stacks(&list[RING_BLOCKS].attr);
}

static struct ring_event describe_tasks(const struct kernel_request *request, unsigned pages)
{
    struct ring_event event = {.attr = dummy_attr(request->access)};

    event.attr.enable_on_exec = !request->is_running;
    event.attr.mmap = event.attr.mmap2 = 1;
    event.attr.comm = event.attr.comm_exec = 1;
    event.attr.task = 1;
    event.attr.wakeup_watermark = pages * RING_PAGE_SIZE / 4;
    return event;
}

void kernel_events_close(struct kernel_events *events)
{
    g_clear_pointer(&events->tasks, rings_free);
    g_clear_pointer(&events->samples, rings_free);
}

/* Gives 0 or an errno, which is ENOBUFS if no rings fit. */
static int open_largest(struct kernel_events *events, const struct kernel_request *request,
                        const struct blocks *blocks, GArray *tids)
{
    g_autoptr(GArray) only_tid = g_array_new(FALSE, FALSE, sizeof(pid_t));
    unsigned pages = LARGEST_RING;

    /* Any thread can map code, so the others are still followed. */
    GArray *sampled = request->tid ? g_array_append_val(only_tid, request->tid) : tids;

    while (pages > SMALLEST_BATCHED_RING && pages * sysconf(_SC_NPROCESSORS_ONLN) > LARGEST_TOTAL)
        pages /= 2;

    /* The watermark is fixed when an event is opened, so each size starts afresh. */
    for (; pages >= SMALLEST_RING; pages /= 2) {
        unsigned task_pages = MAX(pages / SAMPLE_PAGES_PER_TASK_PAGE, SMALLEST_TASK_RING);
        struct ring_event tasks = describe_tasks(request, task_pages);

        describe_samples(events, request, blocks, pages);

        int failure = rings_open(&tasks, 1, tids, &events->tasks);
        if (!failure)
            failure = rings_open(events->in_samples, events->count, sampled, &events->samples);
        if (!failure && !rings_map(events->tasks, task_pages) && !rings_map(events->samples, pages))
            return 0;

        kernel_events_close(events);
        if (failure)
            return failure;
    }

    return ENOBUFS;
}

static bool explain_failure(int failure, const struct kernel_request *request, GError **error)
{
    struct perf_event_attr plain = {.type = request->event->type, .config = request->event->config};
    g_autofree char *name = event_name_from_attr(&plain);
    long highest_rate = read_setting("perf_event_max_sample_rate", LONG_MAX);
    bool is_denied = failure == EACCES || failure == EPERM;

    if (failure == ENOBUFS)
        return fail(error, "too little memory may be locked for the sample buffers: raise "
                           "ulimit -l or kernel.perf_event_mlock_kb, or use --sampler timer");
    if (failure == ENOENT || failure == EOPNOTSUPP || failure == ENODEV)
        return fail(error,
                    "this machine cannot sample %s; virtual machines often have no "
                    "hardware events",
                    name);
    if (failure == EINVAL && request->event->sample_freq > (uint64_t)highest_rate)
        return fail(error,
                    "the kernel takes at most %ld samples a second: lower -F, or raise "
                    "kernel.perf_event_max_sample_rate",
                    highest_rate);
    if (is_denied && request->off_cpu)
        return fail(error,
                    "--off-cpu may not use the kernel's tracepoints. " BLOCKS_PRIVILEGE_HINT);
    if (is_denied && request->is_running)
        return fail(error, "no permission to sample process %u: run as its user or as root",
                    request->pid);
    return fail(error, "cannot sample %s in process %u: %s", name, request->pid,
                g_strerror(failure));
}

static void add_tid(void *tids, struct event *event)
{
    g_array_append_val((GArray *)tids, event->tid);
}

static GArray *list_threads(const struct kernel_request *request, GError **error)
{
    g_autoptr(GArray) tids = g_array_new(FALSE, FALSE, sizeof(pid_t));

    if (request->is_running && !proc_visit_threads(request->pid, add_tid, tids, error))
        return NULL;
    if (!tids->len)
        g_array_append_val(tids, request->pid);
    return g_steal_pointer(&tids);
}

/* A thread that started before its parent had events has none. New threads are listed last. */
static bool has_new_thread(const struct kernel_request *request, const GArray *before)
{
    g_autoptr(GArray) now = list_threads(request, NULL);

    return now && !memmem(before->data, before->len * sizeof(pid_t),
                          &g_array_index(now, pid_t, now->len - 1), sizeof(pid_t));
}

/* The scheduler raises these in kernel mode, so exclude_kernel would drop every sample. */
static bool is_kernel_only(const struct perf_event_attr *event)
{
    return event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                 event->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                                 event->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

bool kernel_events_open(struct kernel_events *events, const struct kernel_request *request,
                        const struct blocks *blocks, GError **error)
{
    if (blocks && !request->access.sees_kernel)
        return explain_failure(EACCES, request, error);
    if (is_kernel_only(request->event) && !request->access.sees_kernel)
        return fail(error, "this event happens only in the kernel, which you may not sample: run "
                           "as root, or set kernel.perf_event_paranoid=1");

    /* There is a descriptor for each event, thread and CPU. */
    raise_descriptor_limit();

    for (int attempts_left = ATTACH_ATTEMPTS;; attempts_left--) {
        g_autoptr(GArray) tids = list_threads(request, error);
        if (!tids)
            return false;

        int failure = open_largest(events, request, blocks, tids);
        bool has_changed = failure ? failure == ESRCH : has_new_thread(request, tids);
        if (!has_changed || !attempts_left)
            return !failure || explain_failure(failure, request, error);

        kernel_events_close(events);
    }
}
