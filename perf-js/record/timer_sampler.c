/*
 * A thread of its own moves messages from the ring to a queue of events. The recorder can be busy
 * for a while, loading a binary's symbols, and a process's mappings can be read only while it runs.
 */
#include "record/timer_sampler.h"

#include "base/units.h"
#include "base/x86_64.h"
#include "perfdata/event_copy.h"
#include "record/allowances.h"
#include "record/clock.h"
#include "record/ring_processes.h"
#include "record/ring_reader.h"

#include <poll.h>

#define COLLECT_INTERVAL (4 * NANOSECONDS_PER_MILLISECOND)
#define WAIT_MS 20

/* In the order of perf's numbers. */
static const struct {
    int number;
    int context_index;
} sampled_registers[] = {
    {REGISTER_AX, REG_RAX},  {REGISTER_BX, REG_RBX},  {REGISTER_CX, REG_RCX},
    {REGISTER_DX, REG_RDX},  {REGISTER_SI, REG_RSI},  {REGISTER_DI, REG_RDI},
    {REGISTER_FP, REG_RBP},  {REGISTER_SP, REG_RSP},  {REGISTER_IP, REG_RIP},
    {REGISTER_R8, REG_R8},   {REGISTER_R9, REG_R9},   {REGISTER_R10, REG_R10},
    {REGISTER_R11, REG_R11}, {REGISTER_R12, REG_R12}, {REGISTER_R13, REG_R13},
    {REGISTER_R14, REG_R14}, {REGISTER_R15, REG_R15},
};

struct timer_sampler {
    struct sampler sampler;
    struct sample_ring *ring;
    struct warnings *warnings;
    GThread *collector;
    atomic_bool is_closing;
    struct event_copy *current; /* the one that next() gave out */

    GMutex lock; /* for all that follows */
    struct ring_reader *reader;
    struct ring_processes *processes;
    GQueue queue;
    size_t queue_size;
};

static void enqueue(void *context, struct event *event)
{
    struct timer_sampler *timer = context;
    struct event_copy *copy = event_copy_new(event);

    timer->queue_size += copy->size;
    g_queue_push_tail(&timer->queue, copy);
}

static void enqueue_sample(struct timer_sampler *timer, const struct ring_message *message,
                           uint64_t time)
{
    uint64_t registers[G_N_ELEMENTS(sampled_registers)];
    size_t claimed_size = message->stack_size;
    struct event event = {
        .type = EVENT_SAMPLE,
        .time = time,
        .pid = message->pid,
        .tid = message->tid,
        .sample = {.source = SOURCE_SAMPLED,
                   .ip = (uint64_t)message->registers[REG_RIP],
                   .period = MAX(message->period, 1),
                   .registers = {(const uint8_t *)registers, sizeof registers},
                   .stack = {message->stack, MIN(claimed_size, sizeof message->stack)}},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++) {
        event.sample.register_mask |= UINT64_C(1) << sampled_registers[i].number;
        registers[i] = (uint64_t)message->registers[sampled_registers[i].context_index];
    }
    enqueue(timer, &event);
}

static void take_message(void *context, const struct ring_message *message, uint64_t time)
{
    struct timer_sampler *timer = context;

    ring_processes_explain(timer->processes, message, time);
    if (message->type != RING_SAMPLE)
        return;

    if (timer->queue_size < SAMPLER_QUEUE_LIMIT)
        enqueue_sample(timer, message, time);
    else
        timer->ring->lost++;
}

/* Needs the lock. */
static void collect(struct timer_sampler *timer)
{
    timer->ring->heartbeat = clock_now();

    uint64_t time = ring_reader_drain(timer->reader, take_message, timer);
    uint64_t lost = atomic_exchange(&timer->ring->lost, 0);

    if (lost)
        enqueue(timer, &(struct event){.type = EVENT_LOST, .time = time, .lost.count = lost});
    ring_processes_prune(timer->processes, time);
}

static void *run_collector(void *context)
{
    struct timer_sampler *timer = context;

    raise_priority();
    while (!timer->is_closing) {
        uint32_t doorbell = timer->ring->doorbell;

        g_mutex_lock(&timer->lock);
        collect(timer);
        g_mutex_unlock(&timer->lock);

        sample_ring_sleep(&timer->ring->doorbell, doorbell, COLLECT_INTERVAL);
    }

    return NULL;
}

static bool next_event(struct sampler *sampler, struct event *event)
{
    struct timer_sampler *timer = (struct timer_sampler *)sampler;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&timer->lock);

    /* When the command has ended, false must mean that nothing is left in the ring either. */
    if (g_queue_is_empty(&timer->queue))
        collect(timer);

    g_free(timer->current);
    timer->current = g_queue_pop_head(&timer->queue);
    if (!timer->current)
        return false;

    timer->queue_size -= timer->current->size;
    *event = timer->current->event;
    return true;
}

static void wait_for_events(G_GNUC_UNUSED struct sampler *sampler, int limit_ms)
{
    poll(NULL, 0, CLAMP(limit_ms, 0, WAIT_MS));
}

static void set_sampling(struct sampler *sampler, bool is_on)
{
    ((struct timer_sampler *)sampler)->ring->mode = is_on ? RING_SAMPLING : RING_PAUSED;
}

static void release(struct timer_sampler *timer)
{
    g_free(timer->current);
    g_queue_clear_full(&timer->queue, g_free);
    ring_processes_free(timer->processes);
    ring_reader_free(timer->reader);
    g_mutex_clear(&timer->lock);
    g_free(timer);
}

static void free_sampler(struct sampler *sampler)
{
    struct timer_sampler *timer = (struct timer_sampler *)sampler;

    timer->is_closing = true;
    sample_ring_call_recorder(timer->ring);
    g_thread_join(timer->collector);

    if (timer->ring->timer_errno == EBUSY)
        warnings_add(timer->warnings,
                     "some threads were not sampled, because the program took the timer "
                     "sampler's signal");
    else if (timer->ring->timer_errno)
        warnings_add(timer->warnings,
                     "some threads were not sampled, because they could not get a CPU "
                     "timer: %s",
                     g_strerror((int)timer->ring->timer_errno));
    release(timer);
}

struct sampler *timer_sampler_new(unsigned frequency, bool is_on, char ***environment,
                                  struct warnings *warnings, GError **error)
{
    struct ring_reader *reader = ring_reader_new(MAX(NANOSECONDS_PER_SECOND / frequency, 1), error);

    if (!reader)
        return NULL;

    struct timer_sampler *timer = g_new0(struct timer_sampler, 1);

    timer->sampler = (struct sampler){
        .next = next_event,
        .wait = wait_for_events,
        .set_sampling = set_sampling,
        .free = free_sampler,
    };
    timer->warnings = warnings;
    timer->reader = reader;
    timer->ring = ring_reader_ring(reader);
    timer->processes = ring_processes_new(enqueue, timer);
    g_mutex_init(&timer->lock);
    set_sampling(&timer->sampler, is_on);

    timer->collector = sampler_start_thread("collector", run_collector, timer, error);
    if (!timer->collector) {
        release(timer);
        return NULL;
    }

    g_autofree char *address = ring_reader_address(reader);

    *environment = g_environ_setenv(*environment, SAMPLE_RING_VARIABLE, address, true);
    return &timer->sampler;
}
