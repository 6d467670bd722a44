/*
 * Engines do not say when code dies, so code stays in the map until something else takes one of
 * its addresses. Moved code also stays at its old place: stacks point there until the collector
 * has updated them.
 */
#include "code/image.h"

#include "code/engine_clock.h"
#include "code/isolate_table.h"
#include "code/range_map.h"

#define REGION_BITS 15
#define REGION_COUNT 256

/* A feed with the change that it has given and that is not due yet. */
struct source {
    struct feed *feed;
    struct change pending;
    bool has_pending;
};

struct image {
    uint32_t pid;
    uint32_t epoch;
    uint32_t region_epochs[REGION_COUNT]; /* each is shared by regions far apart */
    struct range_map *executable;
    struct range_map *binaries;
    struct range_map *code;
    struct range_map *ambiguous;
    bool met_ambiguity;
    struct isolate_table *isolates;

    uint64_t log_id;
    struct side_log *log;
    struct source logged;
    struct source foreign;
    char *foreign_path;
    GPtrArray *feeds; /* all that it has had, as sites point into them */
    struct engine_clock clock;
    struct change_observer observer;
};

static const struct span everywhere = {0, UINT64_MAX};

/* Epochs are unique across images, so that one cache can serve them all. */
static uint32_t new_epoch(void)
{
    static uint32_t latest;

    return ++latest;
}

static void start_epoch(struct image *image, struct span changed)
{
    if (!changed.end)
        return;

    uint64_t first = changed.start >> REGION_BITS;
    uint64_t last = MIN((changed.end - 1) >> REGION_BITS, first + REGION_COUNT - 1);

    image->epoch = new_epoch();
    for (uint64_t region = first; region <= last; region++)
        image->region_epochs[region % REGION_COUNT] = image->epoch;
}

struct image *image_new(uint32_t pid, const struct image *parent)
{
    struct image *image = g_new0(struct image, 1);

    image->pid = pid;
    image->binaries = parent ? range_map_copy(parent->binaries) : range_map_new(OVERLAP_CUTS);
    image->executable = range_map_new(OVERLAP_CUTS);
    image->code = range_map_new(OVERLAP_EVICTS);
    image->ambiguous = range_map_new(OVERLAP_CUTS);
    image->isolates = isolate_table_new();
    image->feeds = g_ptr_array_new_with_free_func((GDestroyNotify)feed_free);
    start_epoch(image, everywhere);
    return image;
}

void image_free(struct image *image)
{
    g_ptr_array_unref(image->feeds);
    g_free(image->foreign_path);
    isolate_table_free(image->isolates);
    range_map_free(image->ambiguous);
    range_map_free(image->code);
    range_map_free(image->binaries);
    range_map_free(image->executable);
    g_free(image);
}

void image_set_observer(struct image *image, struct change_observer observer)
{
    image->observer = observer;
}

uint32_t image_pid(const struct image *image)
{
    return image->pid;
}

void image_map(struct image *image, const struct mapping_event *mapping, struct binary *binary)
{
    uint64_t start = mapping->start;
    uint64_t end = start + MIN(mapping->size, UINT64_MAX - start);

    if (mapping->executable)
        range_map_insert(image->executable, (struct range){.start = start, .end = end});

    /* Anonymous memory is reported again whenever it turns executable, with its code alive. */
    if (binary) {
        struct range range = {start, end, start - mapping->file_offset, binary};

        start_epoch(image, range_map_clear(image->code, start, end));
        start_epoch(image, range_map_insert(image->binaries, range));
    } else {
        start_epoch(image, range_map_clear(image->binaries, start, end));
    }
}

bool image_is_executable(const struct image *image, uint64_t address)
{
    return range_map_find(image->executable, address) != NULL;
}

uint64_t image_log_id(const struct image *image)
{
    return image->log_id;
}

static void forget_code(struct image *image)
{
    range_map_clear(image->code, 0, UINT64_MAX);
    range_map_clear(image->ambiguous, 0, UINT64_MAX);
    start_epoch(image, everywhere);
}

static void set_source(struct image *image, struct source *source, struct feed *feed)
{
    *source = (struct source){.feed = feed};
    if (feed)
        g_ptr_array_add(image->feeds, feed);
}

static void drop_foreign_feed(struct image *image)
{
    if (!image->foreign_path)
        return;

    forget_code(image);
    set_source(image, &image->foreign, NULL);
    g_clear_pointer(&image->foreign_path, g_free);
}

void image_set_log(struct image *image, uint64_t id, struct side_log *log)
{
    drop_foreign_feed(image);
    image->clock = (struct engine_clock){0};
    image->log_id = id;
    image->log = log;
    set_source(image, &image->logged, log ? side_log_feed(log) : NULL);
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

void image_see_marker_thread(struct image *image, uint32_t tid)
{
    if (image->log && side_log_header(image->log)->pid != image->pid)
        isolate_table_see_marker_thread(image->isolates, image->clock.marker_time, tid);
}

static void place_code(struct image *image, uint64_t address, struct code *code)
{
    uint64_t start = code->origin == CODE_BYTECODE ? address + BYTECODE_OFFSET_UNKNOWN : address;
    struct range range = {start, address + code->size, address, code};

    code->latest_address = address;
    start_epoch(image, range_map_insert(image->code, range));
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
    start_epoch(image, range_map_clear(image->binaries, start, end));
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
            start_epoch(image, (struct span){mapping->start, mapping->end});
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
    else
        start_epoch(image, range_map_clear(image->code, address, end));
}

static void notify(const struct image *image, struct change change)
{
    bool has_time = image->clock.is_related && change.time > image->clock.history_end;

    if (change.type == CHANGE_DEOPT) {
        const struct range *range = range_map_find(image->code, change.deopt.exit_address - 1);
        if (!range)
            return;
        change.deopt.code = range->value;
    }

    image->observer.observe(image->observer.context, image, &change,
                            has_time ? change.time + image->clock.offset : 0);
}

static void apply(struct image *image, const struct change *change)
{
    if (image->observer.observe)
        notify(image, *change);

    switch (change->type) {
    case CHANGE_ADD:
        add_code(image, change);
        break;
    case CHANGE_MOVE:
        move_code(image, change);
        break;
    case CHANGE_STOP:
        forget_code(image);
        break;
    case CHANGE_ISOLATE:
    case CHANGE_MARKER:
        isolate_table_apply(image->isolates, change);
        break;
    case CHANGE_COLLECTION:
    case CHANGE_DEOPT:
        break;
    }
}

static const struct change *due_change(struct image *image, struct source *source, uint64_t time)
{
    if (source->feed && !source->has_pending)
        source->has_pending = source->feed->next(source->feed, &source->pending);

    bool is_due = source->has_pending && engine_clock_is_due(&image->clock, &source->pending, time);
    return is_due ? &source->pending : NULL;
}

void image_advance(struct image *image, uint64_t time)
{
    for (;;) {
        const struct change *logged = due_change(image, &image->logged, time);
        const struct change *foreign = due_change(image, &image->foreign, time);

        if (!logged && !foreign)
            return;

        struct source *source = !foreign || (logged && logged->time <= foreign->time)
                                    ? &image->logged
                                    : &image->foreign;
        apply(image, &source->pending);
        source->has_pending = false;
    }
}

/* Without times, nothing that is overwritten can be told from what overwrote it. */
static void note_ambiguity(struct image *image, uint64_t start, uint64_t size, struct bytes name)
{
    for (const struct range *old;
         (old = range_map_find_overlap(image->code, start, start + size));) {
        struct range range = *old;
        const struct code *code = range.value;
        bool is_repeat =
            range.start == start && code->size == size && bytes_equal(code->name, name);

        start_epoch(image, range_map_clear(image->code, range.start, range.end));
        if (!is_repeat)
            range_map_insert(image->ambiguous, range);
    }
}

static void apply_without_times(struct image *image, struct feed *feed)
{
    struct change change;

    while (feed->next(feed, &change)) {
        if (change.type == CHANGE_ADD)
            note_ambiguity(image, change.add.address, change.add.code->size, change.add.code->name);
        else if (change.type == CHANGE_MOVE)
            note_ambiguity(image, change.move.new_address, change.move.size, (struct bytes){0});

        if (change.type != CHANGE_STOP)
            apply(image, &change);
    }
}

void image_set_foreign_feed(struct image *image, struct feed *feed, enum feed_timing timing,
                            const char *path)
{
    drop_foreign_feed(image);
    set_source(image, &image->foreign, feed);
    image->foreign_path = g_strdup(path);

    if (timing == TIMING_SHARED && !image->log)
        image->clock = (struct engine_clock){.is_related = true};
    else if (timing == TIMING_NONE || !image->log)
        apply_without_times(image, g_steal_pointer(&image->foreign.feed));
}

const char *image_foreign_path(const struct image *image)
{
    return image->foreign_path;
}

bool image_met_ambiguity(const struct image *image)
{
    return image->met_ambiguity;
}

struct code *image_find_code(struct image *image, uint64_t address, int64_t *offset)
{
    const struct range *range = range_map_find(image->binaries, address);

    if (range) {
        range_mark_used(range);
        return binary_find_code(range->value, address - range->origin, (uint64_t *)offset);
    }

    if (range_map_find(image->ambiguous, address)) {
        image->met_ambiguity = true;
        return NULL;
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

uint32_t image_epoch_at(const struct image *image, uint64_t address)
{
    return image->region_epochs[(address >> REGION_BITS) % REGION_COUNT];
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
    const struct side_log_header *header = image->log ? side_log_header(image->log) : NULL;

    if (header && header->pid != image->pid)
        return isolate_table_find_in_namespace(image->isolates, tid,
                                               tid == image->pid ? header->pid : 0);
    return isolate_table_find(image->isolates, tid);
}
