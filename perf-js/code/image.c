/*
 * Engines do not say when code dies, so code stays in the map until something else takes one of
 * its addresses. Moved code also stays at its old place: stacks point there until the collector
 * has updated them.
 */
#include "code/image.h"

#include "base/hash.h"
#include "code/engine_clock.h"
#include "code/range_map.h"

struct image {
    uint32_t pid;
    uint32_t epoch;
    struct range_map *executable;
    struct range_map *binaries;
    struct range_map *code;
    GHashTable *isolates; /* tid to index + 1 */

    uint64_t log_id;
    struct side_log *log;
    struct feed *feed;
    struct change pending;
    bool has_pending;
    struct engine_clock clock;
};

/* Epochs are unique across images, so that one cache can serve them all. */
static void start_epoch(struct image *image)
{
    static uint32_t latest;

    image->epoch = ++latest;
}

struct image *image_new(uint32_t pid, const struct image *parent)
{
    struct image *image = g_new0(struct image, 1);

    image->pid = pid;
    image->binaries = parent ? range_map_copy(parent->binaries) : range_map_new(OVERLAP_CUTS);
    image->executable = range_map_new(OVERLAP_CUTS);
    image->code = range_map_new(OVERLAP_EVICTS);
    image->isolates = number_table_new(NULL);
    start_epoch(image);
    return image;
}

void image_free(struct image *image)
{
    if (image->feed)
        image->feed->free(image->feed);

    g_hash_table_unref(image->isolates);
    range_map_free(image->code);
    range_map_free(image->binaries);
    range_map_free(image->executable);
    g_free(image);
}

uint32_t image_pid(const struct image *image)
{
    return image->pid;
}

void image_map(struct image *image, const struct mapping_event *mapping, struct binary *binary)
{
    uint64_t start = mapping->start;
    uint64_t end = start + MIN(mapping->size, UINT64_MAX - start);
    bool changed = false;

    if (mapping->executable)
        range_map_insert(image->executable, (struct range){.start = start, .end = end});

    /* Anonymous memory is reported again whenever it turns executable, with its code alive. */
    if (binary) {
        changed |= range_map_clear(image->code, start, end);
        changed |= range_map_insert(
            image->binaries, (struct range){start, end, start - mapping->file_offset, binary});
    } else {
        changed |= range_map_clear(image->binaries, start, end);
    }

    if (changed)
        start_epoch(image);
}

bool image_is_executable(const struct image *image, uint64_t address)
{
    return range_map_find(image->executable, address) != NULL;
}

uint64_t image_log_id(const struct image *image)
{
    return image->log_id;
}

void image_set_log(struct image *image, uint64_t id, struct side_log *log)
{
    image->log_id = id;
    image->log = log;
    image->feed = log ? side_log_feed(log) : NULL;
}

void image_see_marker(struct image *image, const struct marker *marker, uint64_t time)
{
    if (!image->log)
        return;

    /* A marker has only the low bits of its time, and a process can be older than they span. */
    uint64_t near = MAX(image->clock.marker_time, side_log_header(image->log)->time);
    if (!image->clock.marker_time)
        side_log_find_marker(image->log, marker->time, &near);

    engine_clock_see_marker(&image->clock, marker->time, near, time);
}

static void place_code(struct image *image, uint64_t address, struct code *code)
{
    uint64_t start = code->origin == CODE_BYTECODE ? address + BYTECODE_OFFSET_UNKNOWN : address;

    code->latest_address = address;
    if (range_map_insert(image->code, (struct range){start, address + code->size, address, code}))
        start_epoch(image);
}

/* Tells whether new code may have these addresses, and if so takes them from any binary. */
static bool claim(struct image *image, uint64_t time, uint64_t start, uint64_t end)
{
    if (!range_map_find_overlap(image->binaries, start, end))
        return true;

    /* The binary was there when the recording began, so older code in its place is dead. */
    if (time <= image->clock.history_end)
        return false;

    /* Recordings do not tell of munmap. */
    if (range_map_clear(image->binaries, start, end))
        start_epoch(image);
    return true;
}

static void add_code(struct image *image, const struct change *change)
{
    struct code *code = change->add.code;
    uint64_t address = change->add.address;

    /* Builtins are part of a binary, which may be mapped twice. */
    if (code->origin == CODE_GENERATED && code->kind == SIDE_CODE_OTHER) {
        const struct range *mapping = range_map_find(image->binaries, address);

        if (mapping) {
            binary_add_code(mapping->value, address - mapping->origin, code);
            start_epoch(image);
            return;
        }
    }

    if (claim(image, change->time, address, address + code->size))
        place_code(image, address, code);
}

static void move_code(struct image *image, const struct change *change)
{
    const struct range *old = range_map_find(image->code, change->move.old_address);
    struct code *code = old && old->origin == change->move.old_address ? old->value : NULL;
    uint64_t address = change->move.new_address;
    uint64_t end = address + change->move.size;

    /* Something that was never announced has taken the place of dead code. */
    if (code && code->size != change->move.size)
        code = NULL;

    if (!claim(image, change->time, address, end))
        return;

    if (code)
        place_code(image, address, code);
    else if (range_map_clear(image->code, address, end))
        start_epoch(image);
}

static void apply(struct image *image, const struct change *change)
{
    switch (change->type) {
    case CHANGE_ADD:
        add_code(image, change);
        break;
    case CHANGE_MOVE:
        move_code(image, change);
        break;
    case CHANGE_STOP:
        range_map_clear(image->code, 0, UINT64_MAX);
        start_epoch(image);
        break;
    case CHANGE_ISOLATE:
        g_hash_table_insert(image->isolates, number_key(change->isolate.tid),
                            number_key((uint64_t)change->isolate.index + 1));
        break;
    case CHANGE_MARKER:
    case CHANGE_COLLECTION:
        break;
    }
}

void image_advance(struct image *image, uint64_t time)
{
    if (!image->feed)
        return;

    for (;;) {
        if (!image->has_pending)
            image->has_pending = image->feed->next(image->feed, &image->pending);
        if (!image->has_pending || !engine_clock_is_due(&image->clock, &image->pending, time))
            return;

        apply(image, &image->pending);
        image->has_pending = false;
    }
}

struct code *image_find_code(struct image *image, uint64_t address, int64_t *offset)
{
    const struct range *range = range_map_find(image->binaries, address);

    if (range) {
        range_mark_used(range);
        return binary_find_code(range->value, address - range->origin, (uint64_t *)offset);
    }

    range = range_map_find(image->code, address);
    if (!range)
        return NULL;

    range_mark_used(range);
    *offset = (int64_t)(address - range->origin);
    return range->value;
}

uint64_t image_code_address(const struct image *image, const struct code *code)
{
    const struct range *range = range_map_find(image->code, code->latest_address);

    return range && range->value == code ? range->origin : 0;
}

uint32_t image_epoch(const struct image *image)
{
    return image->epoch;
}

const struct runtime *image_runtime(const struct image *image)
{
    return image->log ? side_log_runtime(image->log) : NULL;
}

int image_isolate_index(const struct image *image, uint32_t tid)
{
    return (int)GPOINTER_TO_SIZE(g_hash_table_lookup(image->isolates, number_key(tid))) - 1;
}
