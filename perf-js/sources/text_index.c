#include "sources/text_index.h"

/* A bundle can be one line of many megabytes, so a search starts from the nearest block. */
#define BLOCK_SIZE 256

/* Whether the word's bytes are all ASCII above CR, so that each is one unit and ends no line. */
static bool is_plain_word(const uint8_t *bytes)
{
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    uint64_t word;

    memcpy(&word, bytes, sizeof word);
    return !((word | (word - ones * ('\r' + 1))) & ones * 0x80);
}

/* Counts on from `units` over some bytes, and notes the lines that start there. */
static uint32_t add_lines(struct text_index *index, size_t start, size_t end, uint32_t units)
{
    if (end - start == sizeof(uint64_t) && is_plain_word(index->text.data + start))
        return units + sizeof(uint64_t);

    for (size_t i = start; i < end; i++) {
        units += utf16_units_of(index->text.data[i]);
        if (byte_ends_line(index->text, i))
            g_array_append_val(index->lines, units);
    }
    return units;
}

void text_index_init(struct text_index *index, struct bytes text)
{
    uint32_t units = 0;

    index->text = text;
    index->lines = g_array_new(FALSE, FALSE, sizeof units);
    index->landmarks = g_array_new(FALSE, FALSE, sizeof units);
    g_array_append_val(index->lines, units);

    for (size_t block = 0; block <= text.size; block += BLOCK_SIZE) {
        size_t end = MIN(block + BLOCK_SIZE, text.size);

        g_array_append_val(index->landmarks, units);
        for (size_t i = block; i < end; i += sizeof(uint64_t))
            units = add_lines(index, i, MIN(i + sizeof(uint64_t), end), units);
    }

    units++;
    g_array_append_val(index->lines, units);
}

void text_index_clear(struct text_index *index)
{
    g_clear_pointer(&index->lines, g_array_unref);
    g_clear_pointer(&index->landmarks, g_array_unref);
}

size_t text_index_offset(const struct text_index *index, struct place place)
{
    const uint32_t *lines = &g_array_index(index->lines, uint32_t, 0);
    const uint32_t *landmarks = &g_array_index(index->landmarks, uint32_t, 0);

    if (place.line < 0 || (guint)place.line + 1 >= index->lines->len || place.column < 0 ||
        (uint32_t)place.column >= lines[place.line + 1] - lines[place.line])
        return NO_OFFSET;

    uint32_t wanted = lines[place.line] + (uint32_t)place.column;
    size_t block = 0;

    for (size_t high = index->landmarks->len; high - block > 1;) {
        size_t middle = block + (high - block) / 2;

        if (landmarks[middle] <= wanted)
            block = middle;
        else
            high = middle;
    }

    size_t offset = block * BLOCK_SIZE;
    for (uint32_t units = landmarks[block]; offset < index->text.size; offset++) {
        units += utf16_units_of(index->text.data[offset]);
        if (units > wanted)
            break;
    }
    return offset;
}

struct bytes text_index_line(const struct text_index *index, int32_t line)
{
    static const char *const ends[] = {"\r\n", "\n", "\r", "\u2028", "\u2029"};
    size_t start = text_index_offset(index, (struct place){line, 0});

    if (start >= index->text.size)
        return (struct bytes){0};

    size_t end = MIN(text_index_offset(index, (struct place){line + 1, 0}), index->text.size);
    struct bytes text = bytes_slice(index->text, start, end - start);

    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        if (text_take_suffix(&text, ends[i]))
            break;
    }
    return text;
}
