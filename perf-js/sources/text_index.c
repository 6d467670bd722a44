#include "sources/text_index.h"

/* A bundle can be one line of many megabytes, so a search starts from the nearest block. */
#define BLOCK_SIZE 256

bool byte_ends_line(struct bytes text, size_t offset)
{
    uint8_t byte = text.data[offset];

    if ((byte | 1) == 0xa9)
        return byte_at(text, offset - 1) == 0x80 && byte_at(text, offset - 2) == 0xe2;
    return byte == '\n' || (byte == '\r' && byte_at(text, offset + 1) != '\n');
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
        for (size_t i = block; i < end; i++) {
            bool is_plain = text.data[i] > '\r' && text.data[i] < 0x80;

            units += is_plain ? 1 : utf16_units_of(text.data[i]);
            if (!is_plain && byte_ends_line(text, i))
                g_array_append_val(index->lines, units);
        }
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
