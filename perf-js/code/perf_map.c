#include "code/perf_map.h"

#include "base/mapped_file.h"
#include "base/text.h"

struct perf_map {
    struct feed feed;
    struct mapped_file file;
    struct bytes rest;
    GPtrArray *codes;
};

static bool take_hexadecimal(struct bytes *text, uint64_t *number)
{
    size_t digits = 0;

    text_take_prefix(text, "0x");
    for (*number = 0; digits < text->size && g_ascii_isxdigit(text->data[digits]); digits++)
        *number = *number << 4 | (uint64_t)g_ascii_xdigit_value((char)text->data[digits]);

    *text = bytes_slice(*text, digits, text->size - digits);
    return digits > 0 && digits <= 2 * sizeof *number && text_take_prefix(text, " ");
}

static bool next_change(struct feed *feed, struct change *change)
{
    struct perf_map *map = (struct perf_map *)feed;

    while (map->rest.size) {
        struct bytes line = text_take_line(&map->rest);
        uint64_t address = 0;
        uint64_t size = 0;

        if (!take_hexadecimal(&line, &address) || !take_hexadecimal(&line, &size))
            continue;

        struct code *code = g_new(struct code, 1);
        *code = (struct code){.origin = CODE_GENERATED, .name = line, .size = size};
        g_ptr_array_add(map->codes, code);

        *change = (struct change){.type = CHANGE_ADD, .add = {address, code}};
        return true;
    }

    return false;
}

static void free_feed(struct feed *feed)
{
    struct perf_map *map = (struct perf_map *)feed;

    g_ptr_array_unref(map->codes);
    mapped_file_close(&map->file);
    g_free(map);
}

struct feed *perf_map_open(const char *path, GError **error)
{
    struct mapped_file file;

    if (!mapped_file_open(&file, path, false, error))
        return NULL;

    struct perf_map *map = g_new(struct perf_map, 1);
    *map = (struct perf_map){
        .feed = {next_change, free_feed},
        .file = file,
        .rest = file.bytes,
        .codes = g_ptr_array_new_with_free_func((GDestroyNotify)code_free),
    };

    text_take_prefix(&map->rest, BYTE_ORDER_MARK);
    return &map->feed;
}
