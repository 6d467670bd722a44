#include "profile/stack_builder.h"

#include "base/text.h"
#include "profile/locations.h"

/* The frames of one site, outermost first: more than one where functions were inlined. */
struct site_frames {
    uint32_t first;     /* in `frames` */
    uint32_t count;     /* 0 until the site is first seen */
    uint32_t as_caller; /* a trampoline's other frame; 0 until it is needed */
    unsigned sightings;
    bool is_trampoline;
};

struct remembered_entry {
    uint64_t entry;
    uint32_t stack; /* with that entry's frames on top */
};

struct stack_builder {
    struct profile *profile;
    struct site_table *sites;
    GArray *site_frames; /* by site number */
    GArray *frames;      /* of uint32_t */
    GArray *locations;   /* of struct js_location; scratch space */
    unsigned sightings;
};

struct stack_builder *stack_builder_new(struct profile *profile, struct site_table *sites)
{
    struct stack_builder *builder = g_new0(struct stack_builder, 1);

    builder->profile = profile;
    builder->sites = sites;
    builder->site_frames = g_array_new(FALSE, TRUE, sizeof(struct site_frames));
    builder->frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    builder->locations = g_array_new(FALSE, FALSE, sizeof(struct js_location));
    return builder;
}

void stack_builder_free(struct stack_builder *builder)
{
    g_array_unref(builder->locations);
    g_array_unref(builder->frames);
    g_array_unref(builder->site_frames);
    g_free(builder);
}

void stack_memory_clear(struct stack_memory *memory)
{
    if (memory->entries)
        g_array_unref(memory->entries);
    *memory = (struct stack_memory){0};
}

static void add_native_frame(struct stack_builder *builder, struct code *code)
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
    uint32_t frame = profile_intern_plain_frame(builder->profile, &function);

    g_array_append_val(builder->frames, frame);
}

static void add_js_frames(struct stack_builder *builder, const struct site *site)
{
    const struct code_info *info = code_info(site->code);

    g_array_set_size(builder->locations, 0);
    info->engine->locate(site->code, site->offset, builder->locations);
    profile_intern_locations(builder->profile, builder->locations, info->tier, builder->frames);
}

static struct site_frames *frames_of(struct stack_builder *builder, const struct site *site)
{
    if (site->number >= builder->site_frames->len)
        g_array_set_size(builder->site_frames, site->number + 1);

    struct site_frames *frames =
        &g_array_index(builder->site_frames, struct site_frames, site->number);
    if (frames->count)
        return frames;

    const struct code_info *info = code_info(site->code);

    frames->first = builder->frames->len;
    if (info->has_function)
        add_js_frames(builder, site);
    else
        add_native_frame(builder, site->code);

    frames->count = builder->frames->len - frames->first;
    if (info->engine && (info->role != ROLE_NATIVE || info->calls_javascript))
        frames->sightings = SIGHTED_ENGINE | (info->has_function ? SIGHTED_FUNCTION : 0);
    frames->is_trampoline = info->role == ROLE_TRAMPOLINE;
    return frames;
}

static uint32_t push(struct stack_builder *builder, uint32_t stack, uint32_t frame)
{
    return trie_child(&builder->profile->stacks, stack, frame);
}

/* A trampoline is its function's entry while it runs. As a caller, it stands for any bytecode. */
static uint32_t interpreted_caller(struct stack_builder *builder, struct site_frames *frames)
{
    if (frames->as_caller)
        return frames->as_caller;

    struct frame frame =
        *profile_frame(builder->profile, g_array_index(builder->frames, uint32_t, frames->first));
    bool has_function = profile_function(builder->profile, frame.function)->kind == FUNCTION_JS;

    frame.position = (struct source_position){0};
    frame.opcode = string_intern(REMARK_UNKNOWN);
    frames->as_caller =
        has_function ? profile_intern_frame(builder->profile, &frame) : LABEL_INTERPRETED;
    return frames->as_caller;
}

static uint32_t push_site(struct stack_builder *builder, uint32_t stack, const struct site *site,
                          bool is_innermost)
{
    struct site_frames *frames = frames_of(builder, site);

    builder->sightings |= frames->sightings;
    if (frames->is_trampoline && !is_innermost)
        return push(builder, stack, interpreted_caller(builder, frames));

    for (uint32_t i = 0; i < frames->count; i++)
        stack = push(builder, stack, g_array_index(builder->frames, uint32_t, frames->first + i));
    return stack;
}

static enum label label_of(uint64_t entry)
{
    switch (entry) {
    case CHAIN_TRUNCATED:
        return LABEL_TRUNCATED;
    case CHAIN_CALLER_LOST:
        return LABEL_CALLER_LOST;
    case CHAIN_INTERPRETED:
        return LABEL_INTERPRETED;
    default:
        return LABEL_UNKNOWN;
    }
}

/* How many outer entries are as before. The innermost is never one: it is looked up differently. */
static size_t shared_depth(const struct stack_memory *memory, const struct chain *chain)
{
    const struct remembered_entry *before = (const struct remembered_entry *)memory->entries->data;
    size_t limit = MIN(memory->entries->len, chain->count - 1);
    size_t depth = 0;

    while (depth < limit && before[depth].entry == chain->entries[chain->count - 1 - depth])
        depth++;
    return depth;
}

uint32_t stack_builder_add_user(struct stack_builder *builder, struct image *image,
                                const struct chain *chain, struct stack_memory *memory)
{
    if (!chain->count)
        return TRIE_ROOT;
    if (!memory->entries)
        memory->entries = g_array_new(FALSE, FALSE, sizeof(struct remembered_entry));

    size_t depth = memory->epoch == image_epoch(image) ? shared_depth(memory, chain) : 0;
    size_t lasting_depth = chain->count - 1;

    g_array_set_size(memory->entries, (guint)chain->count);
    struct remembered_entry *remembered = (struct remembered_entry *)memory->entries->data;
    uint32_t stack = depth ? remembered[depth - 1].stack : TRIE_ROOT;

    for (; depth < chain->count; depth++) {
        uint64_t entry = chain->entries[chain->count - 1 - depth];
        bool is_innermost = depth == chain->count - 1;
        enum label label = label_of(entry);
        const struct site *site = NULL;

        if (label == LABEL_UNKNOWN)
            site =
                site_table_find(builder->sites, image, chain_lookup_address(entry, is_innermost));

        /* Code can still be announced there without a new epoch. */
        if (label == LABEL_UNKNOWN && !site)
            lasting_depth = MIN(lasting_depth, depth);

        stack = site ? push_site(builder, stack, site, is_innermost) : push(builder, stack, label);
        remembered[depth] = (struct remembered_entry){entry, stack};
    }

    g_array_set_size(memory->entries, (guint)lasting_depth);
    memory->epoch = image_epoch(image);
    return stack;
}

uint32_t stack_builder_add_kernel(struct stack_builder *builder, struct image *kernel,
                                  struct bytes chain, uint32_t stack)
{
    for (size_t i = chain.size / sizeof(uint64_t); i-- > 0;) {
        uint64_t address = chain_lookup_address(bytes_u64(chain, i), i == 0);
        const struct site *site = site_table_find(builder->sites, kernel, address);

        stack = site ? push_site(builder, stack, site, i == 0)
                     : push(builder, stack, LABEL_UNKNOWN_KERNEL);
    }

    return stack;
}

unsigned stack_builder_take_sightings(struct stack_builder *builder)
{
    unsigned sightings = builder->sightings;

    builder->sightings = 0;
    return sightings;
}
