/* The collections and deoptimisations on the timeline. */
#include "base/compare.h"
#include "output/html/digest.h"

#define MAX_COLLECTIONS 5000
#define MAX_DEOPTS 2000

static int compare_durations(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct collection *)right)->duration_ns,
                   ((const struct collection *)left)->duration_ns);
}

static void open_marker(const struct digest *digest, uint64_t time, uint32_t pid, int isolate,
                        struct json *json)
{
    json_open_object(json, NULL);
    json_number(json, "ms", digest_time_ms(digest, time));
    json_integer(json, "pid", pid);
    json_integer(json, "isolate", isolate);
}

/* Of too many, the longest. */
static void write_collections(const struct digest *digest, struct json *json)
{
    g_autoptr(GArray) collections = g_array_copy(digest->profile->collections);

    g_array_sort(collections, compare_durations);
    json_integer(json, "collectionCount", collections->len);

    json_open_array(json, "collections");
    for (guint i = 0; i < MIN(collections->len, MAX_COLLECTIONS); i++) {
        const struct collection *pause = &g_array_index(collections, struct collection, i);

        open_marker(digest, pause->time, pause->pid, pause->context_index, json);
        json_number(json, "duration", (double)pause->duration_ns / NANOSECONDS_PER_MILLISECOND);
        json_boolean(json, "isMajor", pause->is_major);
        json_close_object(json);
    }
    json_close_array(json);
}

/* Of too many, an even spread. */
static void write_deopts(const struct digest *digest, struct json *json)
{
    const struct profile *profile = digest->profile;
    g_autoptr(GPtrArray) deopts = g_ptr_array_new();

    for (guint i = 0; i < profile->milestones->len; i++) {
        struct milestone *milestone = &g_array_index(profile->milestones, struct milestone, i);

        if (milestone->deopt_kind)
            g_ptr_array_add(deopts, milestone);
    }
    json_integer_if(json, "deoptCount", deopts->len, profile->has_deopts);

    json_open_array(json, "deopts");
    for (guint i = 0; i < deopts->len; i += (deopts->len + MAX_DEOPTS - 1) / MAX_DEOPTS) {
        const struct milestone *deopt = g_ptr_array_index(deopts, i);
        const struct frame *frame = profile_frame(profile, deopt->frame);

        open_marker(digest, deopt->time, deopt->pid, deopt->context_index, json);
        json_string(json, "name", function_name(profile_function(profile, frame->function)));
        json_string(json, "reason", deopt->reason);
        json_close_object(json);
    }
    json_close_array(json);
}

void digest_write_markers(const struct digest *digest, struct json *json)
{
    write_collections(digest, json);
    write_deopts(digest, json);
}
