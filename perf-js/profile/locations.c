#include "profile/locations.h"

static struct function function_of(const struct js_function *source)
{
    return (struct function){
        .kind = FUNCTION_JS,
        .name = source->name,
        .url = source->url,
        .position = source->position,
        .script_key = source->script_key,
        .is_runtime = source->is_runtime,
        .origin = source,
    };
}

uint32_t profile_find_js_function(const struct profile *profile, const struct js_function *function)
{
    struct function wanted = function_of(function);

    return profile_find_function(profile, &wanted);
}

static struct frame frame_of(const struct js_location *location, uint32_t function, enum tier tier)
{
    return (struct frame){
        .function = function,
        .inlined_into = NO_FUNCTION,
        .tier = tier,
        .url = location->function->url,
        .position = location->position,
        .offset = location->offset,
        .end_offset = location->end_offset,
        .opcode = location->opcode,
    };
}

void profile_intern_locations(struct profile *profile, const GArray *locations, enum tier tier,
                              GArray *frames)
{
    uint32_t outermost = NO_FUNCTION;

    for (guint i = locations->len; i-- > 0;) {
        const struct js_location *location = &g_array_index(locations, struct js_location, i);
        struct function function = function_of(location->function);
        struct frame frame = frame_of(location, profile_intern_function(profile, &function), tier);

        frame.inlined_into = outermost;
        if (outermost == NO_FUNCTION)
            outermost = frame.function;

        uint32_t number = profile_intern_frame(profile, &frame);
        g_array_append_val(frames, number);
    }
}

void profile_add_listings(struct profile *profile)
{
    g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(struct js_location));

    for (uint32_t number = 0; number < profile->functions->len; number++) {
        struct function *function = g_ptr_array_index(profile->functions, number);
        struct code *bytecode = function->origin ? function->origin->bytecode : NULL;

        if (!bytecode || !code_info(bytecode)->has_function)
            continue;

        const struct code_info *info = code_info(bytecode);

        g_array_set_size(locations, 0);
        info->engine->list_bytecode(bytecode, locations);
        function->listing = g_array_new(FALSE, FALSE, sizeof(uint32_t));

        for (guint i = 0; i < locations->len; i++) {
            struct frame frame =
                frame_of(&g_array_index(locations, struct js_location, i), number, info->tier);

            /* No stack refers to these, so they need not be interned. */
            g_array_append_val(function->listing, profile->frames->len);
            g_ptr_array_add(profile->frames, g_memdup2(&frame, sizeof frame));
        }
    }
}
