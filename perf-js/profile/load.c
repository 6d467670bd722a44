#include "profile/load.h"

#include "base/file_time.h"
#include "base/progress.h"
#include "code/machine.h"
#include "perfdata/own_recording.h"
#include "perfdata/reader_thread.h"
#include "profile/description.h"
#include "profile/history.h"
#include "profile/import.h"
#include "profile/kernel_stacks.h"
#include "profile/locations.h"
#include "profile/sampled_images.h"
#include "profile/sampler_data.h"
#include "profile/source_pass.h"
#include "profile/thread_table.h"
#include "unwind/unwind.h"

#include <sys/stat.h>
#include <unistd.h>

#define PREFETCHED_ENTRIES 8

struct loader {
    const struct filter *filter;
    struct profile *profile;
    struct perfdata *data;
    size_t source;

    struct machine *machine;
    struct site_table *sites;
    struct stack_builder *stacks;
    struct kernel_stacks *kernel_stacks;
    struct thread_table *threads;
    struct history *history;
    struct chain chain;
    struct progress progress;

    struct sampled_images *images;
    bool is_unwound; /* the recorder was ours */
    bool is_other_architecture;
    struct time_window window;
    struct thread *last_sampled;
    bool wants_registers;
    bool has_seen_sample;
    uint64_t last_time;
    uint64_t sample_count;
    uint64_t total_weight;
};

/* Our registers and frame rules mean nothing there, so the kernel's chain stands as it is. */
static void copy_other_architectures_chain(struct chain *chain, const struct sample_event *sample)
{
    chain_add_recorded(chain, sample->user_chain, 0);
    if (!chain->count && !sample->in_kernel)
        chain_add(chain, sample->ip);
    if (chain->count && (sample->chain_is_cut || sample->stack.size))
        chain_add(chain, CHAIN_TRUNCATED);
}

static uint32_t build_user_stack(struct loader *loader, struct image *image,
                                 const struct sample_event *sample, struct live_thread *live)
{
    loader->chain.count = 0;
    if (loader->is_unwound)
        chain_add_recorded(&loader->chain, sample->user_chain, 0);
    else if (loader->is_other_architecture)
        copy_other_architectures_chain(&loader->chain, sample);
    else
        unwind_sample(loader->sites, image, sample, &loader->chain);

    return stack_builder_add_user(loader->stacks, image, &loader->chain, &live->memory);
}

static void add_kernel_stack(struct loader *loader, struct thread *thread,
                             const struct sample_event *sample)
{
    struct bytes chain = sample->kernel_chain;

    if (sample->in_kernel && !chain.size)
        chain = (struct bytes){(const uint8_t *)&sample->ip, sizeof sample->ip};
    if (!chain.size)
        return;

    kernel_stacks_add(loader->kernel_stacks, thread, chain);
}

static void set_window(struct loader *loader, uint64_t first_sample_time)
{
    loader->window = filter_window(loader->filter, first_sample_time);

    /* Context switches are recorded during a warm-up too, so that each thread's state is known. */
    if (own_has_flag(&perfdata_source(loader->data, loader->source)->attr, OWN_DELAYED))
        loader->window.start = MAX(loader->window.start, first_sample_time);
}

static void add_sample(struct loader *loader, const struct event *event)
{
    const struct sample_event *recorded = &event->sample;
    const struct event_source *source = perfdata_source(loader->data, recorded->source);
    bool is_block = own_has_flag(&source->attr, OWN_OFF_CPU);
    struct event_count *count =
        &g_array_index(loader->profile->events, struct event_count, recorded->source);

    count->samples++;
    if (!loader->has_seen_sample)
        set_window(loader, event->time);
    loader->has_seen_sample = true;

    /* A block can reach into the window from before it. */
    bool is_chosen = count->is_reported && event->time >= loader->window.start;
    if (count->is_reported)
        loader->last_sampled = NULL;
    if (!(is_chosen || is_block) || event->time > loader->window.end ||
        !filter_accepts_thread(loader->filter, event->pid, event->tid))
        return;

    if (recorded->in_kernel)
        machine_read_kernel_ahead(loader->machine);

    struct image *image = machine_image(loader->machine, event->pid, event->time);
    struct live_thread *live = thread_table_use(loader->threads, event->pid, event->tid);
    uint32_t stack = build_user_stack(loader, image, recorded, live);

    sampled_images_note(loader->images, image, live->thread,
                        stack_builder_take_sightings(loader->stacks));
    if (is_block)
        schedule_add_block(&live->schedule, live->thread, stack, recorded);
    if (!is_chosen)
        return;

    struct sample sample = {event->time, recorded->period, stack,
                            schedule_take_idle(&live->schedule)};
    g_array_append_val(live->thread->samples, sample);
    add_kernel_stack(loader, live->thread, recorded);
    sampler_data_add_timing(loader->profile, live->thread, source, recorded);
    if (loader->wants_registers)
        sampler_data_add_registers(live->thread, image, source, recorded);

    loader->last_sampled = live->thread;
    loader->sample_count++;
    loader->total_weight += sample.weight;
}

/* The outer entries of a chain are seldom new. */
static void prefetch_event(void *context, const struct event *event)
{
    const struct loader *loader = context;

    for (size_t i = 0; i < PREFETCHED_ENTRIES && event->type == EVENT_SAMPLE; i++)
        site_table_prefetch(loader->sites,
                            chain_lookup_address(bytes_u64(event->sample.user_chain, i), i == 0));
}

static void apply_event(void *context, const struct event *event)
{
    struct loader *loader = context;

    loader->last_time = MAX(loader->last_time, event->time);

    bool is_loss = event->type == EVENT_LOST || event->type == EVENT_THROTTLE;
    if (is_loss && event->time && filter_has_times(loader->filter) &&
        (event->time < loader->window.start || event->time > loader->window.end))
        return;

    switch (event->type) {
    case EVENT_SAMPLE:
        add_sample(loader, event);
        break;
    case EVENT_LOST:
        loader->profile->lost += event->lost.count;

        /* The kernel does not say whose records it dropped, so they go to who filled the buffer. */
        if (loader->last_sampled)
            loader->last_sampled->missed_samples += event->lost.count;
        break;
    case EVENT_THROTTLE:
        loader->profile->throttled++;
        break;
    default:
        machine_apply(loader->machine, event);
        thread_table_apply(loader->threads, event, loader->window);
    }
}

/* Context switches bring in threads that the filter rejects. */
static void finish_threads(const struct loader *loader)
{
    struct profile *profile = loader->profile;
    guint kept = 0;

    thread_table_finish(loader->threads, loader->last_time, loader->window);

    for (guint i = 0; i < profile->threads->len; i++) {
        struct thread *thread = g_ptr_array_index(profile->threads, i);

        if (!profile->has_switches && profile->interval_ns)
            schedule_infer_idle(thread, profile->interval_ns);
        if (filter_accepts_thread(loader->filter, thread->pid, thread->tid)) {
            profile->threads->pdata[i] = profile->threads->pdata[kept];
            profile->threads->pdata[kept++] = thread;
        }
    }

    g_ptr_array_set_size(profile->threads, (gint)kept);
}

/* The last things that need the machine. */
static void add_details(const struct loader *loader, const struct load_options *options)
{
    struct profile *profile = loader->profile;

    machine_advance(loader->machine, loader->last_time);
    history_add_to_profile(loader->history, profile, loader->filter, loader->window);
    sampled_images_describe(loader->images, profile);
    if (options->wants_details)
        profile_add_listings(profile);
    profile_apply_sources(profile, options);

    for (guint i = 0; i < profile->functions->len; i++)
        ((struct function *)g_ptr_array_index(profile->functions, i))->origin = NULL;
}

static void finish_profile(const struct loader *loader, const struct load_options *options)
{
    kernel_stacks_apply(loader->kernel_stacks, loader->stacks,
                        machine_kernel_image(loader->machine));
    stack_builder_finish(loader->stacks);
    profile_measure_interval(loader->profile, &perfdata_source(loader->data, loader->source)->attr,
                             loader->sample_count, loader->total_weight);
    finish_threads(loader);
    add_details(loader, options);

    if (!loader->sample_count)
        profile_warn_of_no_samples(loader->profile, loader->filter);
}

/* When the recording was last written. A pipe does not tell. */
static int64_t recording_time(const char *path)
{
    struct stat status;
    int result = g_str_equal(path, "-") ? fstat(STDIN_FILENO, &status) : stat(path, &status);

    return result == 0 && !S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode)
               ? file_time(status.st_mtim)
               : INT64_MAX;
}

static void show_progress(void *context, unsigned percent)
{
    progress_update(&((struct loader *)context)->progress, "perf-js: reading the recording, %u%%",
                    percent);
}

static bool read_events(struct loader *loader, const struct load_options *options, GError **error)
{
    g_autofree char *recording_folder = g_strconcat(options->path, LOG_FOLDER_SUFFIX, NULL);
    const struct perf_event_attr *attr = &perfdata_source(loader->data, loader->source)->attr;
    struct log_search search = {
        .user_folder = options->jit_dir,
        .recording_folder = recording_folder,
        .clock_is_monotonic = attr->use_clockid && attr->clockid == CLOCK_MONOTONIC &&
                              attr->sample_type & PERF_SAMPLE_TIME,
    };
    struct event_visitor visitor = {prefetch_event, apply_event, show_progress, loader};
    struct bytes symbols;

    if (options->shows_progress)
        loader->progress = progress_start(false);

    loader->machine = machine_new(&search, loader->profile->warnings);
    machine_set_origin(loader->machine, perfdata_info(loader->data)->kernel_release,
                       recording_time(options->path));
    loader->history = history_new(options->wants_details);
    machine_set_observer(loader->machine,
                         (struct change_observer){history_observe, loader->history});
    loader->sites = site_table_new();
    loader->stacks = stack_builder_new(loader->profile, loader->sites);
    loader->kernel_stacks = kernel_stacks_new();
    loader->threads = thread_table_new(loader->profile);
    loader->images = sampled_images_new();

    /* Until the first sample, a relative time is out of reach. */
    set_window(loader, UINT64_MAX / 2);
    if (perfdata_own_symbols(loader->data, &symbols))
        machine_use_saved_symbols(loader->machine, symbols);

    profile_describe_recording(loader->profile, loader->data, loader->source, loader->filter);
    loader->is_unwound = own_version(attr) != 0;
    loader->is_other_architecture = is_of_other_architecture(loader->data);

    bool is_read = perfdata_visit_events(loader->data, &visitor, error);

    if (is_read)
        finish_profile(loader, options);
    progress_clear(&loader->progress);

    g_free(loader->chain.entries);
    sampled_images_free(loader->images);
    history_free(loader->history);
    thread_table_free(loader->threads);
    kernel_stacks_free(loader->kernel_stacks);
    stack_builder_free(loader->stacks);
    site_table_free(loader->sites);
    machine_free(loader->machine);
    return is_read;
}

static bool check_version(const struct loader *loader, const char *path, GError **error)
{
    unsigned version = own_version(&perfdata_source(loader->data, loader->source)->attr);

    return version <= OWN_VERSION ||
           fail(error, "%s has format version %u, and this perf-js reads up to %u: upgrade it",
                path, version, OWN_VERSION);
}

static bool check_times(const struct loader *loader, const char *path, GError **error)
{
    return !filter_has_times(loader->filter) ||
           perfdata_source(loader->data, loader->source)->attr.sample_type & PERF_SAMPLE_TIME ||
           fail(error, "%s has no timestamps, so --time cannot select from it", path);
}

static bool load_recording(struct profile *profile, const struct load_options *options,
                           GError **error)
{
    struct warnings *file_warnings = warnings_new(); /* another thread adds to them */
    struct loader loader = {
        .filter = &options->filter,
        .wants_registers = options->wants_registers,
        .profile = profile,
        .data = perfdata_open(options->path, file_warnings, error),
    };

    warnings_add_all(profile->warnings, file_warnings);

    bool is_loaded =
        loader.data && filter_choose_source(loader.filter, loader.data, &loader.source, error) &&
        check_version(&loader, options->path, error) &&
        check_times(&loader, options->path, error) && read_events(&loader, options, error);

    perfdata_free(loader.data);
    warnings_add_all(profile->warnings, file_warnings);
    warnings_free(file_warnings);
    return is_loaded;
}

struct profile *profile_load(const struct load_options *options, GError **error)
{
    struct profile *profile = profile_new();
    bool is_loaded = path_looks_like_cpuprofile(options->path)
                         ? profile_import(profile, options, error)
                         : load_recording(profile, options, error);

    if (!is_loaded)
        g_clear_pointer(&profile, profile_free);
    return profile;
}
