/*
 * PerfMeasurement: a stopwatch over the kernel's counters, for one thread. Link with -lperfjs.
 *
 *     struct perfjs_measurement *m = perfjs_measurement_new(PERFJS_PAGE_FAULTS);
 *     perfjs_measurement_start(m);
 *     work();
 *     perfjs_measurement_stop(m);
 *     printf("%" PRIu64 "\n", m->page_faults);
 *     perfjs_measurement_free(m);
 */
#ifndef PERFJS_H
#define PERFJS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

enum perfjs_event {
    PERFJS_CPU_CYCLES = 0x001,
    PERFJS_INSTRUCTIONS = 0x002,
    PERFJS_CACHE_REFERENCES = 0x004,
    PERFJS_CACHE_MISSES = 0x008,
    PERFJS_BRANCH_INSTRUCTIONS = 0x010,
    PERFJS_BRANCH_MISSES = 0x020,
    PERFJS_BUS_CYCLES = 0x040,
    PERFJS_PAGE_FAULTS = 0x080,
    PERFJS_MAJOR_PAGE_FAULTS = 0x100,
    PERFJS_CONTEXT_SWITCHES = 0x200,
    PERFJS_CPU_MIGRATIONS = 0x400,
    PERFJS_ALL = 0x7ff,
};

#define PERFJS_NUM_MEASURABLE_EVENTS 11
#define PERFJS_NOT_MEASURED UINT64_MAX

/* Each stop adds to the counts, which may also be written. Only this library allocates one. */
struct perfjs_measurement {
    uint64_t cpu_cycles;
    uint64_t instructions;
    uint64_t cache_references;
    uint64_t cache_misses;
    uint64_t branch_instructions;
    uint64_t branch_misses;
    uint64_t bus_cycles;
    uint64_t page_faults;
    uint64_t major_page_faults;
    uint64_t context_switches;
    uint64_t cpu_migrations;

    /* Those that were asked for and can be counted here. The others are PERFJS_NOT_MEASURED. */
    uint32_t events_measured;
};

bool perfjs_can_measure_something(void);

/* Measures the calling thread, which must also start and stop it. NULL if memory has run out. */
struct perfjs_measurement *perfjs_measurement_new(uint32_t wanted);

/* Starting a running one, or stopping a stopped one, does nothing. */
void perfjs_measurement_start(struct perfjs_measurement *counts);
void perfjs_measurement_stop(struct perfjs_measurement *counts);

/* Zeroes the counts. A running measurement goes on from here. */
void perfjs_measurement_reset(struct perfjs_measurement *counts);

/* Stops it for good and releases its descriptors. The counts stay. */
void perfjs_measurement_close(struct perfjs_measurement *counts);

void perfjs_measurement_free(struct perfjs_measurement *counts);

struct napi_env__;
struct napi_value__;

/*
 * For native addons: the measurement behind a JavaScript PerfMeasurement, or NULL for any other
 * value. It lives as long as the JavaScript object, so do not free it.
 */
struct perfjs_measurement *perfjs_measurement_extract(struct napi_env__ *env,
                                                      struct napi_value__ *value);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
