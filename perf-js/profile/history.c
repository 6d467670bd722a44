#include "profile/history.h"

#include "base/hash.h"
#include "base/text.h"
#include "profile/locations.h"

struct entry {
    uint32_t pid;
    uint64_t time;
    struct change change;
};

struct history {
    GArray *entries;
    bool keeps_compilations;
};

struct history *history_new(bool keeps_compilations)
{
    struct history *history = g_new(struct history, 1);

    history->entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    history->keeps_compilations = keeps_compilations;
    return history;
}

void history_free(struct history *history)
{
    g_array_unref(history->entries);
    g_free(history);
}

void history_observe(void *context, const struct image *image, const struct change *change,
                     uint64_t time)
{
    struct history *history = context;
    struct entry entry = {image_pid(image), time, *change};

    if (change->type == CHANGE_ADD
            ? history->keeps_compilations
            : time && (change->type == CHANGE_DEOPT || change->type == CHANGE_COLLECTION))
        g_array_append_val(history->entries, entry);
}

/* The isolate that a change happened in, or -1 if it does not say. */
static int isolate_of(const struct change *change)
{
    if (change->type == CHANGE_COLLECTION)
        return (int)change->collection.isolate;

    const struct code *code = change->type == CHANGE_ADD ? change->add.code : change->deopt.code;
    return code->script ? (int)code->script->isolate : -1;
}

static void add_compilation(struct profile *profile, const struct entry *entry)
{
    struct code *code = entry->change.add.code;
    const struct code_info *info = code_info(code);

    if (!info->has_function || info->role == ROLE_TRAMPOLINE)
        return;

    struct milestone milestone = {
        .time = entry->time,
        .function = profile_find_js_function(profile, &info->function),
        .pid = entry->pid,
        .context_index = isolate_of(&entry->change),
        .tier = info->tier,
        .size = code->size,
        .frame = NO_FRAME,
    };

    if (milestone.function != NO_FUNCTION)
        g_array_append_val(profile->milestones, milestone);
}

static void add_deopt(struct profile *profile, const struct entry *entry)
{
    struct code *code = entry->change.deopt.code;
    const struct code_info *info = code_info(code);
    g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(struct js_location));
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    if (!info->has_function || !info->engine->locate_deopt)
        return;

    info->engine->locate_deopt(code, entry->change.deopt.position, locations);
    profile_intern_locations(profile, locations, info->tier, frames);

    struct milestone milestone = {
        .time = entry->time,
        .function = profile_frame(profile, g_array_index(frames, uint32_t, 0))->function,
        .pid = entry->pid,
        .context_index = isolate_of(&entry->change),
        .tier = info->tier,
        .size = code->size,
        .frame = g_array_index(frames, uint32_t, frames->len - 1),
        .deopt_kind = string_intern(entry->change.deopt.is_lazy ? "lazy" : "eager"),
        .reason = text_intern(entry->change.deopt.reason),
    };

    g_array_append_val(profile->milestones, milestone);
}

static void add_collection(struct profile *profile, const struct entry *entry)
{
    uint64_t duration = entry->change.time - entry->change.collection.start_time;
    struct collection collection = {
        .time = entry->time - MIN(entry->time, duration),
        .duration_ns = duration,
        .pid = entry->pid,
        .context_index = (int)entry->change.collection.isolate,
        .is_major = entry->change.collection.is_major,
    };

    g_array_append_val(profile->collections, collection);
}

static bool is_accepted(const struct entry *entry, const struct profile *profile,
                        const struct filter *filter, struct time_window window)
{
    /* Code that was compiled earlier still explains what runs in the window. */
    bool is_too_early = entry->change.type != CHANGE_ADD && entry->time < window.start;

    if (is_too_early || entry->time > window.end || (filter->pid && entry->pid != filter->pid))
        return false;
    if (!filter->tid)
        return true;

    for (guint i = 0; i < profile->threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(profile->threads, i);

        if (thread->pid == entry->pid && thread->context_index >= 0 &&
            thread->context_index == isolate_of(&entry->change))
            return true;
    }
    return false;
}

void history_add_to_profile(const struct history *history, struct profile *profile,
                            const struct filter *filter, struct time_window window)
{
    for (guint i = 0; i < history->entries->len; i++) {
        const struct entry *entry = &g_array_index(history->entries, struct entry, i);

        if (!is_accepted(entry, profile, filter, window))
            continue;

        if (entry->change.type == CHANGE_ADD)
            add_compilation(profile, entry);
        else if (entry->change.type == CHANGE_DEOPT)
            add_deopt(profile, entry);
        else
            add_collection(profile, entry);
    }
}
