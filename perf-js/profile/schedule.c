#include "profile/schedule.h"

#include "base/system_calls.h"
#include "base/text.h"
#include "perfdata/own_recording.h"

static uint32_t to_microseconds(uint64_t ns)
{
    return (uint32_t)MIN(ns / NANOSECONDS_PER_MICROSECOND, UINT32_MAX);
}

/* After a lost record, the states no longer alternate, and the time in between is not known. */
static bool follows(enum run_state before, enum run_state after)
{
    return after == RUN_UNKNOWN || (before == RUN_RUNNING) != (after == RUN_RUNNING);
}

void schedule_change(struct schedule *schedule, struct thread *thread, enum run_state state,
                     uint64_t time, struct time_window window)
{
    uint64_t start = MAX(schedule->since, window.start);
    uint64_t end = MIN(time, window.end);
    uint64_t duration = end > start && follows(schedule->state, state) ? end - start : 0;

    if (schedule->state == RUN_RUNNING)
        thread->running_ns += duration;
    else if (schedule->state == RUN_WAITING)
        thread->waiting_ns += duration;
    else if (schedule->state == RUN_BLOCKED)
        thread->blocked_ns += duration;

    if (schedule->state == RUN_WAITING || schedule->state == RUN_BLOCKED) {
        schedule->off_since_sample += duration;
        if (schedule->has_open_block)
            g_array_index(thread->blocks, struct block, thread->blocks->len - 1).duration_ns =
                duration;
        schedule->has_open_block = false;
    }

    schedule->state = state;
    schedule->since = time;
}

static const char *reason_name(struct block_reason reason)
{
    const char *call = system_call_name(reason.system_call);

    if (reason.state == 'T' || reason.state == 't')
        return "(stopped)";
    if (call)
        return call;
    return reason.state == 'D' ? "(uninterruptible sleep)" : "(sleep)";
}

void schedule_add_block(struct schedule *schedule, struct thread *thread, uint32_t stack,
                        const struct sample_event *sample)
{
    struct block block = {
        .stack = stack,
        .reason = string_intern(reason_name(block_reason_unpack(sample->address))),
    };

    g_array_append_val(thread->blocks, block);
    schedule->has_open_block = true;
}

uint32_t schedule_take_idle(struct schedule *schedule)
{
    uint32_t idle = to_microseconds(schedule->off_since_sample);

    schedule->off_since_sample %= NANOSECONDS_PER_MICROSECOND;
    return idle;
}

void schedule_infer_idle(struct thread *thread, uint64_t interval_ns)
{
    struct sample *samples = (struct sample *)thread->samples->data;

    for (guint i = 1; i < thread->samples->len; i++) {
        uint64_t gap =
            samples[i].time > samples[i - 1].time ? samples[i].time - samples[i - 1].time : 0;

        /* Timers jitter, so only a clearly missing sample shows that the thread was off the CPU. */
        if (gap >= 2 * interval_ns - interval_ns / 4)
            samples[i].idle_us = to_microseconds(gap - interval_ns);
    }
}
