#include "profile/site_frames.h"

#include "base/text.h"
#include "profile/locations.h"

struct site_frames {
    struct profile *profile;
    GArray *frames;    /* of uint32_t: the lists of more than one */
    GArray *locations; /* of struct js_location; scratch space */
    uint32_t caller;   /* the latest interpreted one */
};

struct site_frames *site_frames_new(struct profile *profile)
{
    struct site_frames *table = g_new(struct site_frames, 1);

    table->profile = profile;
    table->frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    table->locations = g_array_new(FALSE, FALSE, sizeof(struct js_location));
    return table;
}

void site_frames_free(struct site_frames *table)
{
    g_array_unref(table->locations);
    g_array_unref(table->frames);
    g_free(table);
}

static void add_native_frame(struct site_frames *table, struct code *code)
{
    const struct code_info *info = code_info(code);
    struct function function = {
        .kind = FUNCTION_NATIVE,
        .name = info->name ? info->name : string_intern("(no symbol)"),
        .url = string_intern(code->module ? module_name(code->module) : ""),
        .tier = info->tier,
        .role = info->role,
        .activity = info->activity,
        .trait = info->trait,
        .is_engine = info->is_engine,
    };
    uint32_t frame = profile_intern_plain_frame(table->profile, &function);

    g_array_append_val(table->frames, frame);
}

static void add_js_frames(struct site_frames *table, const struct site *site)
{
    const struct code_info *info = site->info;

    g_array_set_size(table->locations, 0);
    info->engine->locate(site->code, site->offset, table->locations);
    profile_intern_locations(table->profile, table->locations, info->tier, table->frames);
}

static void find_frames(struct site_frames *table, struct site *site)
{
    const struct code_info *info = site->info;
    guint first = table->frames->len;

    if (info->has_function)
        add_js_frames(table, site);
    else
        add_native_frame(table, site->code);

    site->frame_count = table->frames->len - first;
    site->frames = first;
    if (site->frame_count == 1) {
        site->frames = g_array_index(table->frames, uint32_t, first);
        g_array_set_size(table->frames, first);
    }

    if (info->engine && (info->role != ROLE_NATIVE || info->calls_javascript))
        site->sightings = SIGHTED_ENGINE | (info->has_function ? SIGHTED_FUNCTION : 0);
}

/* A trampoline is its function's entry while it runs. As a caller, it stands for any bytecode. */
static uint32_t interpreted_caller(struct profile *profile, uint32_t entry_frame)
{
    struct frame frame = *profile_frame(profile, entry_frame);
    bool has_function = profile_function(profile, frame.function)->kind == FUNCTION_JS;

    frame.position = (struct source_position){0};
    frame.opcode = string_intern(REMARK_UNKNOWN);
    return has_function ? profile_intern_frame(profile, &frame) : LABEL_INTERPRETED;
}

struct frame_list site_frames_find(struct site_frames *table, struct site *site, bool is_innermost)
{
    if (!site->frame_count)
        find_frames(table, site);

    const uint32_t *frames = site->frame_count == 1
                                 ? &site->frames
                                 : &g_array_index(table->frames, uint32_t, site->frames);

    if (is_innermost || site->role != ROLE_TRAMPOLINE)
        return (struct frame_list){frames, site->frame_count, site->sightings};

    table->caller = interpreted_caller(table->profile, frames[0]);
    return (struct frame_list){&table->caller, 1, site->sightings};
}
