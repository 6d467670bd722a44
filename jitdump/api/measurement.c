/*
 * Counters run all the time, and a measurement adds up the differences between its readings.
 *
 * Faults and context switches come from getrusage(), which needs no privilege and tells the truth
 * where a perf event for user code alone would always give 0.
 */
#include "api/measurement.h"

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FROM_USAGE (PERFJS_PAGE_FAULTS | PERFJS_MAJOR_PAGE_FAULTS | PERFJS_CONTEXT_SWITCHES)
#define FIELD(name) offsetof(struct perfjs_measurement, name)

static const struct {
    size_t field;
    uint32_t type;
    uint64_t config;
} events[PERFJS_NUM_MEASURABLE_EVENTS] = {
    {FIELD(cpu_cycles), PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {FIELD(instructions), PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {FIELD(cache_references), PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {FIELD(cache_misses), PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {FIELD(branch_instructions), PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {FIELD(branch_misses), PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {FIELD(bus_cycles), PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES},
    {.field = FIELD(page_faults)},
    {.field = FIELD(major_page_faults)},
    {.field = FIELD(context_switches)},
    {FIELD(cpu_migrations), PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
};

/* As the kernel writes it. The times differ when more events are open than the CPU can count. */
struct reading {
    uint64_t value;
    uint64_t time_enabled;
    uint64_t time_running;
};

struct measurement {
    struct perfjs_measurement counts;
    int fds[PERFJS_NUM_MEASURABLE_EVENTS]; /* -1 where there is none */
    struct reading at_start[PERFJS_NUM_MEASURABLE_EVENTS];
    bool is_running;
    bool is_closed;
};

uint64_t *measurement_count(struct perfjs_measurement *measurement, unsigned index)
{
    return (uint64_t *)((char *)measurement + events[index].field);
}

static bool measures(const struct measurement *measurement, unsigned index)
{
    return measurement->counts.events_measured >> index & 1;
}

/* Hardware events count user code only, so that root and other users get the same figures. */
static int open_counter(unsigned index)
{
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = events[index].type,
        .config = events[index].config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .exclude_kernel = events[index].type == PERF_TYPE_HARDWARE,
        .exclude_hv = 1,
    };

    return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static uint64_t count_in_usage(const struct rusage *usage, uint32_t event)
{
    if (event == PERFJS_CONTEXT_SWITCHES)
        return (uint64_t)(usage->ru_nvcsw + usage->ru_nivcsw);
    return (uint64_t)(usage->ru_majflt + (event == PERFJS_PAGE_FAULTS ? usage->ru_minflt : 0));
}

static void take_readings(const struct measurement *measurement, struct reading *readings)
{
    struct rusage usage = {0};

    if (measurement->counts.events_measured & FROM_USAGE)
        getrusage(RUSAGE_THREAD, &usage);

    for (unsigned i = 0; i < PERFJS_NUM_MEASURABLE_EVENTS; i++) {
        int fd = measurement->fds[i];

        if (fd < 0)
            readings[i] = (struct reading){.value = count_in_usage(&usage, 1U << i)};
        else if (read(fd, &readings[i], sizeof readings[i]) != sizeof readings[i])
            readings[i] = measurement->at_start[i];
    }
}

static uint64_t scaled_difference(const struct reading *start, const struct reading *end)
{
    uint64_t value = end->value - start->value;
    uint64_t enabled = end->time_enabled - start->time_enabled;
    uint64_t running = end->time_running - start->time_running;

    return running ? (uint64_t)((unsigned __int128)value * enabled / running) : value;
}

bool perfjs_can_measure_something(void)
{
    struct rusage usage;

    return getrusage(RUSAGE_THREAD, &usage) == 0;
}

struct perfjs_measurement *perfjs_measurement_new(uint32_t wanted)
{
    struct measurement *measurement = calloc(1, sizeof *measurement);

    if (!measurement)
        return NULL;

    uint32_t from_usage = perfjs_can_measure_something() ? FROM_USAGE : 0;

    for (unsigned i = 0; i < PERFJS_NUM_MEASURABLE_EVENTS; i++) {
        uint32_t event = wanted & 1U << i;

        measurement->fds[i] = event & ~FROM_USAGE ? open_counter(i) : -1;
        if (measurement->fds[i] >= 0 || event & from_usage)
            measurement->counts.events_measured |= event;
    }

    perfjs_measurement_reset(&measurement->counts);
    return &measurement->counts;
}

void perfjs_measurement_start(struct perfjs_measurement *counts)
{
    struct measurement *measurement = (struct measurement *)counts;

    if (measurement->is_running || measurement->is_closed)
        return;

    measurement->is_running = true;
    take_readings(measurement, measurement->at_start);
}

void perfjs_measurement_stop(struct perfjs_measurement *counts)
{
    struct measurement *measurement = (struct measurement *)counts;
    struct reading at_end[PERFJS_NUM_MEASURABLE_EVENTS];

    if (!measurement->is_running)
        return;

    take_readings(measurement, at_end);
    measurement->is_running = false;

    for (unsigned i = 0; i < PERFJS_NUM_MEASURABLE_EVENTS; i++) {
        if (measures(measurement, i))
            *measurement_count(counts, i) +=
                scaled_difference(&measurement->at_start[i], &at_end[i]);
    }
}

void perfjs_measurement_reset(struct perfjs_measurement *counts)
{
    struct measurement *measurement = (struct measurement *)counts;

    for (unsigned i = 0; i < PERFJS_NUM_MEASURABLE_EVENTS; i++)
        *measurement_count(counts, i) = measures(measurement, i) ? 0 : PERFJS_NOT_MEASURED;

    if (measurement->is_running)
        take_readings(measurement, measurement->at_start);
}

void perfjs_measurement_close(struct perfjs_measurement *counts)
{
    struct measurement *measurement = (struct measurement *)counts;

    perfjs_measurement_stop(counts);
    measurement->is_closed = true;

    for (unsigned i = 0; i < PERFJS_NUM_MEASURABLE_EVENTS; i++) {
        if (measurement->fds[i] >= 0)
            close(measurement->fds[i]);
        measurement->fds[i] = -1;
    }
}

void perfjs_measurement_free(struct perfjs_measurement *counts)
{
    if (!counts)
        return;

    perfjs_measurement_close(counts);
    free(counts);
}
