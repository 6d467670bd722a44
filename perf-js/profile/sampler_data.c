#include "profile/sampler_data.h"

#include "perfdata/own_recording.h"

/* A timer's period has its overruns in it, which is how late it was. */
static void add_timer_bias(struct thread *thread, const struct perf_event_attr *attr,
                           uint64_t period)
{
    uint64_t interval = NANOSECONDS_PER_SECOND / MAX(attr->sample_freq, 1);

    spread_add(&thread->sample_bias, period - MIN(period, interval));
}

/* The kernel's timer stops with the thread, so only samples in one stretch on a CPU have a
 * schedule. */
static void add_kernel_bias(struct thread *thread)
{
    if (thread->samples->len < 2)
        return;

    const struct sample *sample = thread_sample(thread, thread->samples->len - 1);
    uint64_t gap = sample->time - (sample - 1)->time;

    /* A longer gap has a missed sample in it. */
    if (!sample->idle_us && gap < 2 * sample->weight)
        spread_add(&thread->sample_bias, gap - MIN(gap, sample->weight));
}

void sampler_data_add_timing(const struct profile *profile, struct thread *thread,
                             const struct event_source *source, const struct sample_event *recorded)
{
    if (own_version(&source->attr))
        spread_add(&thread->sample_duration, recorded->weight);

    if (profile->is_from_timers)
        add_timer_bias(thread, &source->attr, recorded->period);
    else if (profile->has_switches && profile->weight_is_time)
        add_kernel_bias(thread);
}

void sampler_data_add_registers(struct thread *thread, const struct image *image,
                                const struct event_source *source,
                                const struct sample_event *recorded)
{
    uint64_t top = own_version(&source->attr) ? recorded->address : bytes_u64(recorded->stack, 0);
    struct sample_registers registers = {
        recorded->ip, address_map_is_executable(image_addresses(image), top) ? top : 0};

    g_array_append_val(thread->registers, registers);
}
