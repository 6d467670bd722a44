#include "perfdata/event_names.h"

#include <glib.h>
#include <stdint.h>

static const struct generic_event {
    uint32_t type;
    uint64_t config;
    const char *name;
    const char *alias;
} generic_events[] = {
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "cycles", "cpu-cycles"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "instructions", NULL},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, "cache-references", NULL},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, "cache-misses", NULL},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "branches", "branch-instructions"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, "branch-misses", NULL},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES, "bus-cycles", NULL},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "stalled-cycles-frontend",
     "idle-cycles-frontend"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "stalled-cycles-backend",
     "idle-cycles-backend"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, "ref-cycles", NULL},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, "cpu-clock", NULL},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, "task-clock", NULL},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, "page-faults", "faults"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, "context-switches", "cs"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, "cpu-migrations", "migrations"},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, "minor-faults", NULL},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, "major-faults", NULL},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS, "alignment-faults", NULL},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS, "emulation-faults", NULL},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, "dummy", NULL},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT, "bpf-output", NULL},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES, "cgroup-switches", NULL},
};

bool event_name_to_attr(const char *name, struct perf_event_attr *attr)
{
    for (size_t i = 0; i < G_N_ELEMENTS(generic_events); i++) {
        const struct generic_event *event = &generic_events[i];

        if (g_str_equal(name, event->name) || g_strcmp0(name, event->alias) == 0) {
            attr->type = event->type;
            attr->config = event->config;
            return true;
        }
    }
    return false;
}

static const char *modifier_of(const struct perf_event_attr *attr)
{
    if (attr->exclude_kernel == attr->exclude_user)
        return "";
    return attr->exclude_kernel ? ":u" : ":k";
}

char *event_name_from_attr(const struct perf_event_attr *attr)
{
    const char *modifier = modifier_of(attr);

    /* With two kinds of core, the high half of a hardware event's config chooses the kind. */
    uint64_t config =
        attr->type == PERF_TYPE_HARDWARE ? attr->config & PERF_HW_EVENT_MASK : attr->config;

    for (size_t i = 0; i < G_N_ELEMENTS(generic_events); i++) {
        if (generic_events[i].type == attr->type && generic_events[i].config == config)
            return g_strconcat(generic_events[i].name, modifier, NULL);
    }

    if (attr->type == PERF_TYPE_RAW)
        return g_strdup_printf("r%llx%s", attr->config, modifier);
    if (attr->type == PERF_TYPE_TRACEPOINT)
        return g_strdup_printf("tracepoint-%llu%s", attr->config, modifier);
    return g_strdup_printf("type-%u-config-0x%llx%s", attr->type, attr->config, modifier);
}
