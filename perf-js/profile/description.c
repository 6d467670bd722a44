#include "profile/description.h"

#include "base/text.h"
#include "perfdata/event_names.h"
#include "perfdata/own_recording.h"

#define OWN_ARCHITECTURE "x86_64"

bool is_of_other_architecture(const struct perfdata *data)
{
    const char *architecture = perfdata_info(data)->architecture;

    return architecture && *architecture && !g_str_equal(architecture, OWN_ARCHITECTURE);
}

static void describe_events(struct profile *profile, const struct perfdata *data,
                            const struct event_source *chosen, const struct filter *filter)
{
    g_autoptr(GString) reported = g_string_new(NULL);

    for (size_t i = 0; i < perfdata_source_count(data); i++) {
        const struct event_source *source = perfdata_source(data, i);
        struct event_count event = {
            .name = text_intern(bytes_of_string(source->name)),
            .is_reported = filter_accepts_source(filter, chosen, source),
        };

        if (event.is_reported)
            g_string_append_printf(reported, "%s%s", reported->len ? " + " : "", event.name);
        g_array_append_val(profile->events, event);
        profile->has_switches |= source->attr.context_switch;
        profile->has_blocks |= own_has_flag(&source->attr, OWN_OFF_CPU);
    }

    profile->event = string_intern(reported->str);
    profile->weight_is_time = event_is_clock(&chosen->attr);
    profile->is_from_timers = own_has_flag(&chosen->attr, OWN_TIMER_SAMPLER);
}

static void describe_stacks(struct profile *profile, const struct perfdata *data,
                            const struct perf_event_attr *attr)
{
    if (own_version(attr)) {
        profile->stack_source = STACKS_UNWOUND;
    } else if (attr->sample_type & PERF_SAMPLE_STACK_USER) {
        profile->stack_source = STACKS_UNWOUND;
        if (is_of_other_architecture(data))
            warnings_add(profile->warnings,
                         "the recording is from %s, whose stacks perf-js cannot unwind. Record "
                         "with --call-graph fp",
                         perfdata_info(data)->architecture);
        else
            profile->stack_copy_size = attr->sample_stack_user;
    } else if (attr->sample_type & PERF_SAMPLE_CALLCHAIN) {
        profile->stack_source = STACKS_FRAME_POINTERS;
    }
}

void profile_describe_recording(struct profile *profile, const struct perfdata *data, size_t source,
                                const struct filter *filter)
{
    const struct event_source *chosen = perfdata_source(data, source);
    const char *command_line = perfdata_info(data)->command_line;
    const char *command = command_line ? strstr(command_line, " -- ") : NULL;

    describe_events(profile, data, chosen, filter);
    describe_stacks(profile, data, &chosen->attr);
    if (command)
        profile->command = text_intern(bytes_of_string(command + strlen(" -- ")));
}

void profile_measure_interval(struct profile *profile, const struct perf_event_attr *attr,
                              uint64_t sample_count, uint64_t total_weight)
{
    if (profile->weight_is_time && sample_count)
        profile->interval_ns = total_weight / sample_count;
    else if (attr->freq && attr->sample_freq && attr->type == PERF_TYPE_HARDWARE)
        profile->interval_ns = NANOSECONDS_PER_SECOND / attr->sample_freq;
}

void profile_warn_of_no_samples(const struct profile *profile, const struct filter *filter)
{
    const struct event_count *busiest = &g_array_index(profile->events, struct event_count, 0);
    uint64_t unfiltered = 0;

    for (guint i = 0; i < profile->events->len; i++) {
        const struct event_count *event = &g_array_index(profile->events, struct event_count, i);

        unfiltered += event->is_reported ? event->samples : 0;
        busiest = event->samples > busiest->samples ? event : busiest;
    }

    if (unfiltered && filter_narrows_samples(filter))
        warnings_add(profile->warnings,
                     "the filters leave none of the %" G_GUINT64_FORMAT
                     " samples of %s. Check --pid, --tid and --time against a report without them",
                     unfiltered, profile->event);
    else if (busiest->samples && !busiest->is_reported)
        warnings_add(profile->warnings,
                     "%s has no samples, but %s has %" G_GUINT64_FORMAT ". Choose it with --event",
                     profile->event, busiest->name, busiest->samples);
    else if (profile->is_from_timers)
        warnings_add(profile->warnings, "there are no samples: the timer sampler sees only "
                                        "JavaScript runtimes that run for some milliseconds");
}
