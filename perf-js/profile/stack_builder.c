#include "profile/stack_builder.h"

#include "base/hash.h"
#include "profile/stack_queue.h"

#define CALLER_CACHE_BITS 13
#define CALLER_FRAMES 4

/* Nearly all entries are one of a few thousand return addresses, which this keeps at hand. */
struct cached_caller {
    uint64_t entry;
    uint32_t epoch;
    uint32_t count;
    uint32_t frames[CALLER_FRAMES];
};

struct remembered_entry {
    uint64_t entry;
    uint32_t frame_count; /* from the root, with this entry's */
};

struct stack_builder {
    struct cached_caller callers[1 << CALLER_CACHE_BITS];

    struct profile *profile;
    struct site_table *sites;
    struct site_frames *site_frames;
    struct stack_queue *queue;
    GArray *added; /* room for the new frames of one stack */
    uint32_t added_count;
    unsigned sightings;
};

struct stack_builder *stack_builder_new(struct profile *profile, struct site_table *sites)
{
    struct stack_builder *builder = g_new0(struct stack_builder, 1);

    builder->profile = profile;
    builder->sites = sites;
    builder->site_frames = site_frames_new(profile);
    builder->queue = stack_queue_new(&profile->stacks);
    builder->added = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    return builder;
}

void stack_builder_free(struct stack_builder *builder)
{
    g_array_unref(builder->added);
    stack_queue_free(builder->queue);
    site_frames_free(builder->site_frames);
    g_free(builder);
}

void stack_memory_clear(struct stack_memory *memory)
{
    if (memory->entries)
        g_array_unref(memory->entries);
    *memory = (struct stack_memory){0};
}

/* Where the next frames go, with room for `count` of them. */
static uint32_t *make_room(struct stack_builder *builder, uint32_t count)
{
    if (builder->added_count + count > builder->added->len)
        g_array_set_size(builder->added, 2 * (builder->added_count + count));
    return &g_array_index(builder->added, uint32_t, builder->added_count);
}

static void add_label(struct stack_builder *builder, enum label label)
{
    *make_room(builder, 1) = label;
    builder->added_count++;
}

static struct frame_list add_site(struct stack_builder *builder, struct site *site,
                                  bool is_innermost)
{
    struct frame_list list = site_frames_find(builder->site_frames, site, is_innermost);

    memcpy(make_room(builder, list.count), list.frames, list.count * sizeof *list.frames);
    builder->added_count += list.count;
    builder->sightings |= list.sightings;
    return list;
}

static uint32_t queue_added_frames(struct stack_builder *builder, uint32_t base, uint32_t dropped)
{
    uint32_t count = builder->added_count;

    builder->added_count = 0;
    return stack_queue_add(builder->queue, base, dropped, make_room(builder, 1), count);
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

static struct cached_caller *caller_slot(struct stack_builder *builder, uint64_t entry)
{
    return &builder->callers[hash_add(0, entry) >> (64 - CALLER_CACHE_BITS)];
}

static uint32_t caller_epoch(const struct image *image, uint64_t entry)
{
    return address_map_epoch_at(image_addresses(image), chain_lookup_address(entry, false));
}

static bool add_cached_caller(struct stack_builder *builder, const struct image *image,
                              uint64_t entry)
{
    const struct cached_caller *cached = caller_slot(builder, entry);

    if (cached->entry != entry || cached->epoch != caller_epoch(image, entry))
        return false;

    /* A copy of fixed size has no branch to mispredict. */
    memcpy(make_room(builder, CALLER_FRAMES), cached->frames, sizeof cached->frames);
    builder->added_count += cached->count;
    return true;
}

/* False if no code is there, which can change without a new epoch. */
static bool add_entry(struct stack_builder *builder, struct image *image, uint64_t entry,
                      bool is_innermost)
{
    enum label label = label_of(entry);
    struct site *site =
        label == LABEL_UNKNOWN
            ? site_table_find(builder->sites, image, chain_lookup_address(entry, is_innermost))
            : NULL;

    if (!site) {
        add_label(builder, label);
        return label != LABEL_UNKNOWN;
    }

    struct frame_list list = add_site(builder, site, is_innermost);

    if (!is_innermost && list.count <= CALLER_FRAMES) {
        struct cached_caller *cached = caller_slot(builder, entry);

        *cached = (struct cached_caller){entry, caller_epoch(image, entry), list.count, {0}};
        memcpy(cached->frames, list.frames, list.count * sizeof *list.frames);
    }
    return true;
}

/* How many outer entries are as before. The innermost is never one: it is looked up differently. */
static size_t shared_depth(const struct stack_memory *memory, const struct chain *chain)
{
    const struct remembered_entry *before = (const struct remembered_entry *)memory->entries->data;
    const uint64_t *outermost = chain->entries + chain->count - 1;
    size_t limit = MIN(memory->lasting_depth, chain->count - 1);
    size_t depth = 0;

    while (depth < limit && before[depth].entry == *(outermost - depth))
        depth++;
    return depth;
}

uint32_t stack_builder_add_user(struct stack_builder *builder, struct image *image,
                                const struct chain *chain, struct stack_memory *memory)
{
    size_t count = chain->count;
    uint32_t epoch = address_map_epoch(image_addresses(image));

    if (!count)
        return TICKET_OF_ROOT;
    if (!memory->entries)
        memory->entries = g_array_new(FALSE, FALSE, sizeof(struct remembered_entry));
    if (memory->entries->len < count)
        g_array_set_size(memory->entries, (guint)count);

    struct remembered_entry *remembered = (struct remembered_entry *)memory->entries->data;
    size_t depth = memory->epoch == epoch ? shared_depth(memory, chain) : 0;
    uint32_t kept = depth ? remembered[depth - 1].frame_count : 0;
    size_t lasting_depth = count - 1;

    for (; depth < count - 1; depth++) {
        uint64_t entry = chain->entries[count - 1 - depth];

        if (!add_cached_caller(builder, image, entry) && !add_entry(builder, image, entry, false))
            lasting_depth = MIN(lasting_depth, depth);
        remembered[depth] = (struct remembered_entry){entry, kept + builder->added_count};
    }
    add_entry(builder, image, chain->entries[0], true);

    uint32_t dropped = memory->frame_count - kept;

    memory->epoch = epoch;
    memory->lasting_depth = (uint32_t)lasting_depth;
    memory->frame_count = kept + builder->added_count;
    memory->ticket = kept ? queue_added_frames(builder, memory->ticket, dropped)
                          : queue_added_frames(builder, TICKET_OF_ROOT, 0);
    return memory->ticket;
}

uint32_t stack_builder_add_kernel(struct stack_builder *builder, struct image *kernel,
                                  struct bytes chain, uint32_t ticket)
{
    for (size_t i = chain.size / sizeof(uint64_t); i-- > 0;) {
        uint64_t address = chain_lookup_address(bytes_u64(chain, i), i == 0);
        struct site *site = site_table_find(builder->sites, kernel, address);

        if (site)
            add_site(builder, site, i == 0);
        else
            add_label(builder, LABEL_UNKNOWN_KERNEL);
    }

    return queue_added_frames(builder, ticket, 0);
}

unsigned stack_builder_take_sightings(struct stack_builder *builder)
{
    unsigned sightings = builder->sightings;

    builder->sightings = 0;
    return sightings;
}

void stack_builder_finish(struct stack_builder *builder)
{
    const uint32_t *stacks = stack_queue_finish(builder->queue);

    for (guint i = 0; i < builder->profile->threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(builder->profile->threads, i);
        struct sample *samples = (struct sample *)thread->samples->data;
        struct block *blocks = (struct block *)thread->blocks->data;

        for (guint j = 0; j < thread->samples->len; j++)
            samples[j].stack = stacks[samples[j].stack];
        for (guint j = 0; j < thread->blocks->len; j++)
            blocks[j].stack = stacks[blocks[j].stack];
    }
}
