/*
 * As in DevTools' model, a node's time is its hit count times the mean interval. The list of
 * samples gives only their order: Node's has a few more than its hit counts.
 */
#include "profile/import.h"

#include "base/compare.h"
#include "base/text.h"
#include "profile/import_nodes.h"
#include "profile/source_pass.h"

/* Each level of the older form is an object in an array. */
#define DEEPEST_NESTING 40000
#define MOST_SAMPLES 100000000
#define LONGEST_TIME_NS 0x1p62

struct timed_node {
    uint64_t time;
    struct imported_node *node;
};

static uint64_t nanoseconds(double value, uint64_t unit)
{
    double ns = value * (double)unit;

    return ns > 0 ? (uint64_t)MIN(ns, LONGEST_TIME_NS) : 0;
}

static int compare_times(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct timed_node *)left)->time,
                   ((const struct timed_node *)right)->time);
}

/* Deltas can be negative, so the samples are sorted. */
static GArray *read_samples(json_object *json, const struct imported_tree *tree, GError **error)
{
    json_object *samples = json_member(json, "samples", json_type_array);
    json_object *deltas = json_member(json, "timeDeltas", json_type_array);
    json_object *stamps = json_member(json, "timestamps", json_type_array);
    g_autoptr(GArray) timeline = g_array_new(FALSE, FALSE, sizeof(struct timed_node));
    double time_us = json_member_number(json, "startTime") * (tree->is_nested ? 1e6 : 1);

    for (size_t i = 0; i < json_length(samples); i++) {
        int64_t id = json_object_get_int64(json_element(samples, i));

        time_us = stamps && !deltas ? json_object_get_double(json_element(stamps, i))
                                    : time_us + json_object_get_double(json_element(deltas, i));

        struct timed_node sample = {nanoseconds(time_us, NANOSECONDS_PER_MICROSECOND),
                                    imported_tree_find(tree, id)};
        if (!sample.node) {
            fail(error, "sample %zu names node %" G_GINT64_FORMAT ", which is not in the tree", i,
                 id);
            return NULL;
        }

        sample.node->listed++;
        g_array_append_val(timeline, sample);
    }

    g_array_sort(timeline, compare_times);
    return g_steal_pointer(&timeline);
}

/* Gives each node its hit count, and adds the hits that the list lacks at its end. */
static bool settle_hits(struct imported_tree *tree, GArray *timeline, uint64_t end, uint64_t *total,
                        GError **error)
{
    for (guint i = 0; i < tree->nodes->len; i++) {
        struct imported_node *node = g_ptr_array_index(tree->nodes, i);

        node->hits = tree->has_hit_counts ? node->hits : node->listed;
        *total += MIN(node->hits, MOST_SAMPLES + 1);
    }
    if (*total > MOST_SAMPLES)
        return fail(error, "it has more than %d samples", MOST_SAMPLES);

    for (guint i = 0; i < tree->nodes->len; i++) {
        struct timed_node extra = {end, g_ptr_array_index(tree->nodes, i)};

        for (uint64_t count = extra.node->listed; count < extra.node->hits; count++)
            g_array_append_val(timeline, extra);
    }
    return true;
}

static void add_samples(struct profile *profile, const struct imported_tree *tree,
                        const GArray *timeline, const struct filter *filter)
{
    struct thread *thread = profile_add_thread(profile, 0, 0);
    struct event_count event = {.name = profile->event, .is_reported = true};
    const struct timed_node *samples = (const struct timed_node *)timeline->data;
    struct time_window window = filter_window(filter, timeline->len ? samples[0].time : 0);
    uint64_t idle_ns = 0;

    for (guint i = 0; i < timeline->len; i++) {
        struct imported_node *node = samples[i].node;

        if (node->used == node->hits)
            continue;

        struct sample sample = {
            .time = samples[i].time,
            .weight = profile->interval_ns,
            .stack = imported_tree_take_hit(tree, profile, node),
            .idle_us = (uint32_t)MIN(idle_ns / NANOSECONDS_PER_MICROSECOND, UINT32_MAX),
        };

        idle_ns = node->is_idle ? idle_ns + profile->interval_ns : 0;
        event.samples += !node->is_idle;
        if (!node->is_idle && sample.time >= window.start && sample.time <= window.end)
            g_array_append_val(thread->samples, sample);
    }

    g_array_append_val(profile->events, event);
}

static bool read_profile(struct profile *profile, json_object *json, struct imported_tree *tree,
                         const struct filter *filter, GError **error)
{
    if (!imported_tree_finish(tree, profile, json, error))
        return false;

    uint64_t unit = tree->is_nested ? NANOSECONDS_PER_SECOND : NANOSECONDS_PER_MICROSECOND;
    double start = json_member_number(json, "startTime");
    double end = json_member_number(json, "endTime");
    g_autoptr(GArray) timeline = read_samples(json, tree, error);
    uint64_t hits = 0;

    if (!timeline)
        return false;

    uint64_t last =
        timeline->len ? g_array_index(timeline, struct timed_node, timeline->len - 1).time : 0;
    if (!settle_hits(tree, timeline, last, &hits, error))
        return false;
    if (hits && !(end > start))
        return fail(error, "its endTime is not after its startTime");

    profile->event = string_intern("cpuprofile");
    profile->weight_is_time = profile->is_imported = true;
    profile->stack_source = STACKS_UNWOUND;
    profile->interval_ns = hits ? MAX((nanoseconds(end - start, unit) + hits / 2) / hits, 1) : 0;
    add_samples(profile, tree, timeline, filter);
    return true;
}

bool profile_import(struct profile *profile, const struct load_options *options, GError **error)
{
    const struct filter *filter = &options->filter;
    const char *name = g_str_equal(options->path, "-") ? "standard input" : options->path;
    g_autoptr(GByteArray) text = g_byte_array_new();

    if (options->wants_registers)
        return fail(
            error, "%s is a .cpuprofile, which has no registers or states; give a recording", name);
    if (filter->pid || filter->tid || filter->event)
        return fail(error,
                    "%s holds one thread and one event, so --pid, --tid and --event do not apply",
                    name);
    if (!import_read_text(options->path, name, text, error))
        return false;

    struct imported_tree tree;

    imported_tree_init(&tree);

    json_object *json =
        json_parse((struct bytes){text->data, text->len}, DEEPEST_NESTING,
                   &(struct json_long_array){"nodes", imported_tree_add, &tree}, error);
    bool is_read = json && read_profile(profile, json, &tree, filter, error);

    imported_tree_clear(&tree);
    json_object_put(json);

    if (is_read)
        profile_apply_sources(profile, options);
    else
        g_prefix_error(error, "%s is JSON, but not a valid .cpuprofile: ", name);
    return is_read;
}
