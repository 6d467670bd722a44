#include "profile/filter.h"

#include "perfdata/event_names.h"

#define NANOSECOND_DIGITS 9
#define MAX_SECONDS UINT64_C(10000000000)

/* Doubles would lose the last digits of the times that perf script prints. */
static bool parse_bound(const char *text, struct time_bound *bound)
{
    bound->is_relative = *text == '+';
    bound->ns = 0;
    text += bound->is_relative ? 1 : 0;

    for (; g_ascii_isdigit(*text) && bound->ns < MAX_SECONDS / 10; text++)
        bound->ns = bound->ns * 10 + (uint64_t)(*text - '0');

    bool has_fraction = *text == '.';
    text += has_fraction ? 1 : 0;

    for (int i = 0; i < NANOSECOND_DIGITS; i++) {
        bool has_digit = has_fraction && g_ascii_isdigit(*text);

        bound->ns = bound->ns * 10 + (has_digit ? (uint64_t)(*text++ - '0') : 0);
    }

    return *text == '\0';
}

bool filter_parse_times(struct filter *filter, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", 0);

    if (g_strv_length(parts) != 2 || !parse_bound(parts[0], &filter->start) ||
        !parse_bound(parts[1], &filter->end))
        return fail(
            error,
            "--time takes START,END in seconds, such as 5012.5,5014 on the recording's clock "
            "or +1,+2.5 from its first sample, and not '%s'",
            text);

    filter->has_end = *parts[1] != '\0';
    if (filter->has_end && filter->start.is_relative == filter->end.is_relative &&
        filter->end.ns < filter->start.ns)
        return fail(error, "--time %s ends before it starts", text);
    return true;
}

static int suitability(const struct event_source *source)
{
    const struct perf_event_attr *attr = &source->attr;

    if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY)
        return 0;

    bool is_cycles =
        attr->type == PERF_TYPE_HARDWARE && (uint32_t)attr->config == PERF_COUNT_HW_CPU_CYCLES;
    return event_is_clock(attr) || is_cycles ? 2 : 1;
}

static bool starts_with_event(const char *name, const char *wanted)
{
    return g_str_has_prefix(name, wanted) && strchr(":/,", name[strlen(wanted)]);
}

/* "cpu-clock" also names "cpu-clock:u" and "cpu-clock/period=1000/", and "cycles" names
 * "cpu_core/cycles/". */
static int name_match(const char *name, const char *wanted)
{
    const char *slash = strchr(name, '/');

    if (g_str_equal(name, wanted))
        return 2;
    return starts_with_event(name, wanted) || (slash && starts_with_event(slash + 1, wanted));
}

bool filter_choose_source(const struct filter *filter, const struct perfdata *data, size_t *source,
                          GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    int best = 0;

    *source = 0;
    for (size_t i = 0; i < perfdata_source_count(data); i++) {
        const struct event_source *candidate = perfdata_source(data, i);
        int score =
            filter->event ? name_match(candidate->name, filter->event) : suitability(candidate);

        g_string_append_printf(names, "%s%s", i ? ", " : "", candidate->name);
        if (score > best) {
            best = score;
            *source = i;
        }
    }

    if (!perfdata_source_count(data))
        return fail(error, "the recording describes no event, so it is empty or damaged");
    if (filter->event && !best)
        return fail(error, "the recording has no event '%s'; it has %s", filter->event, names->str);
    return true;
}

bool filter_accepts_source(const struct filter *filter, const struct event_source *chosen,
                           const struct event_source *source)
{
    const struct perf_event_attr *ours = &chosen->attr;
    const struct perf_event_attr *other = &source->attr;
    bool is_generic = ours->type == PERF_TYPE_HARDWARE || ours->type == PERF_TYPE_HW_CACHE;

    /* The upper half of a generic event's config tells the kind of core. */
    bool is_twin = is_generic && other->type == ours->type && other->config != ours->config &&
                   (uint32_t)other->config == (uint32_t)ours->config &&
                   other->exclude_user == ours->exclude_user &&
                   other->exclude_kernel == ours->exclude_kernel;

    return source == chosen ||
           (is_twin && (!filter->event || name_match(source->name, filter->event)));
}

bool filter_has_times(const struct filter *filter)
{
    return filter->start.ns || filter->has_end;
}

bool filter_narrows_samples(const struct filter *filter)
{
    return filter->pid || filter->tid || filter_has_times(filter);
}

bool filter_accepts_thread(const struct filter *filter, uint32_t pid, uint32_t tid)
{
    return (!filter->pid || pid == filter->pid) && (!filter->tid || tid == filter->tid);
}

static uint64_t absolute_time(struct time_bound bound, uint64_t first_sample_time)
{
    return bound.ns + (bound.is_relative ? first_sample_time : 0);
}

struct time_window filter_window(const struct filter *filter, uint64_t first_sample_time)
{
    return (struct time_window){
        absolute_time(filter->start, first_sample_time),
        filter->has_end ? absolute_time(filter->end, first_sample_time) : UINT64_MAX,
    };
}
