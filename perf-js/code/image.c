#include "code/image.h"

#include "code/engine_clock.h"
#include "code/isolate_table.h"

/* A feed with the change that it has given and that is not due yet. */
struct source {
    struct feed *feed;
    struct change pending;
    bool has_pending;
};

struct image {
    uint32_t pid;
    struct address_map *addresses;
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

struct image *image_new(uint32_t pid, const struct image *parent)
{
    struct image *image = g_new0(struct image, 1);

    image->pid = pid;
    image->addresses = address_map_new(parent ? parent->addresses : NULL);
    image->isolates = isolate_table_new();
    image->feeds = g_ptr_array_new_with_free_func((GDestroyNotify)feed_free);
    return image;
}

void image_free(struct image *image)
{
    g_ptr_array_unref(image->feeds);
    g_free(image->foreign_path);
    isolate_table_free(image->isolates);
    address_map_free(image->addresses);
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

struct address_map *image_addresses(const struct image *image)
{
    return image->addresses;
}

uint64_t image_log_id(const struct image *image)
{
    return image->log_id;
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

    address_map_forget_code(image->addresses);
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

static void notify(const struct image *image, struct change change)
{
    bool has_time = image->clock.is_related && change.time > image->clock.history_end;

    if (change.type == CHANGE_DEOPT) {
        change.deopt.code =
            address_map_generated_code(image->addresses, change.deopt.exit_address - 1);
        if (!change.deopt.code)
            return;
    }

    image->observer.observe(image->observer.context, image, &change,
                            has_time ? change.time + image->clock.offset : 0);
}

static void apply(struct image *image, const struct change *change)
{
    bool is_old = change->time <= image->clock.history_end;

    if (image->observer.observe)
        notify(image, *change);

    switch (change->type) {
    case CHANGE_ADD:
        address_map_add_code(image->addresses, change, is_old);
        break;
    case CHANGE_MOVE:
        address_map_move_code(image->addresses, change, is_old);
        break;
    case CHANGE_STOP:
        address_map_forget_code(image->addresses);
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

static void apply_without_times(struct image *image, struct feed *feed)
{
    struct change change;

    while (feed->next(feed, &change)) {
        if (change.type == CHANGE_ADD)
            address_map_note_ambiguity(image->addresses, change.add.address, change.add.code->size,
                                       change.add.code->name);
        else if (change.type == CHANGE_MOVE)
            address_map_note_ambiguity(image->addresses, change.move.new_address, change.move.size,
                                       (struct bytes){0});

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
