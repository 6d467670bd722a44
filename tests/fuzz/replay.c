#include "replay.h"

#include "engines/engine.h"

#define OFFSETS_PER_CODE 24

static void locate_at(struct code *code, int64_t offset, GArray *locations)
{
    g_array_set_size(locations, 0);
    code_info(code)->engine->locate(code, offset, locations);

    /* The stack builder relies on both. */
    g_assert_true(locations->len > 0);
    for (guint i = 0; i < locations->len; i++) {
        const struct js_function *function =
            g_array_index(locations, struct js_location, i).function;

        g_assert_true(function->name && function->url);
    }
}

void replay_locate(struct code *code)
{
    if (!code_info(code)->has_function || !code->size)
        return;

    g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(struct js_location));
    uint64_t size = MIN(code->size, INT64_MAX);

    if (code->origin == CODE_BYTECODE) {
        locate_at(code, BYTECODE_OFFSET_UNKNOWN, locations);
        locate_at(code, BYTECODE_OFFSET_ENTRY, locations);
    }
    for (uint64_t offset = 0; offset < size; offset += size / OFFSETS_PER_CODE + 1)
        locate_at(code, (int64_t)offset, locations);
    locate_at(code, (int64_t)size - 1, locations);
}

GArray *replay_feed(struct feed *feed)
{
    GArray *addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));

    for (struct change change; feed->next(feed, &change);) {
        if (change.type == CHANGE_ADD) {
            g_array_append_val(addresses, change.add.address);
            replay_locate(change.add.code);
        } else if (change.type == CHANGE_MOVE) {
            g_array_append_val(addresses, change.move.new_address);
        }
    }

    feed_free(feed);
    return addresses;
}

void replay_find(struct image *image, const GArray *addresses)
{
    for (guint i = 0; i < addresses->len; i++) {
        for (int64_t step = BYTECODE_OFFSET_UNKNOWN; step <= 1; step++) {
            uint64_t address = g_array_index(addresses, uint64_t, i) + (uint64_t)step;
            int64_t offset = 0;
            const struct code *code =
                address_map_find_code(image_addresses(image), address, &offset);

            if (code && offset >= 0)
                g_assert_true((uint64_t)offset < code->size);
        }
    }
}

struct code_list {
    struct feed feed;
    GPtrArray *codes;
    guint next;
};

static bool next_listed(struct feed *feed, struct change *change)
{
    struct code_list *list = (struct code_list *)feed;

    if (list->next == list->codes->len)
        return false;

    struct code *code = g_ptr_array_index(list->codes, list->next++);
    *change = (struct change){.type = CHANGE_ADD, .add = {code->latest_address, code}};
    return true;
}

static void free_list(struct feed *feed)
{
    g_ptr_array_unref(((struct code_list *)feed)->codes);
    g_free(feed);
}

struct feed *replay_feed_of(GPtrArray *codes)
{
    struct code_list *list = g_new(struct code_list, 1);

    *list = (struct code_list){.feed = {next_listed, free_list}, .codes = codes};
    return &list->feed;
}
