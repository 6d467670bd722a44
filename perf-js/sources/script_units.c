#include "sources/script_units.h"

#define FIRST_NON_ASCII 0x80U
#define BLOCK_SIZE 256U
#define REPLACEMENT 0xfffdU
#define FIRST_ASTRAL 0x10000U
#define LAST_CODE_POINT 0x10ffffU
#define LEAD_SURROGATE 0xd800U
#define TRAIL_SURROGATE 0xdc00U
#define SURROGATE_BITS 10
#define SURROGATE_PAYLOAD 0x3ffU

/* GLib's own conversions stop at a NUL and refuse damage, and scripts may have both. */
struct script_source script_units_decode(struct bytes text)
{
    uint16_t *units = g_new(uint16_t, text.size + 1);
    size_t length = 0;

    for (size_t i = 0; i < text.size;) {
        const char *next = (const char *)text.data + i;
        gunichar point = text.data[i] < FIRST_NON_ASCII
                             ? text.data[i]
                             : g_utf8_get_char_validated(next, (gssize)(text.size - i));

        if (point > LAST_CODE_POINT) {
            units[length++] = REPLACEMENT;
            i++;
            continue;
        }

        if (point >= FIRST_ASTRAL) {
            point -= FIRST_ASTRAL;
            units[length++] = (uint16_t)(LEAD_SURROGATE | point >> SURROGATE_BITS);
            point = TRAIL_SURROGATE | (point & SURROGATE_PAYLOAD);
        }
        units[length++] = (uint16_t)point;
        i += (size_t)g_utf8_skip[text.data[i]];
    }

    return (struct script_source){units, length, sizeof *units};
}

static bool is_surrogate(gunichar unit, gunichar kind)
{
    return (unit & ~SURROGATE_PAYLOAD) == kind;
}

/* Appends the block at `start` if it is whole and all ASCII, as nearly all of a script is. */
static bool append_plain_block(GString *text, struct script_source source, size_t start)
{
    char block[BLOCK_SIZE];
    uint16_t all_bits = 0;

    if (start % BLOCK_SIZE || source.length - start < BLOCK_SIZE)
        return false;

    /* Two loops with no branch inside, which the compiler turns into vector instructions. */
    if (source.unit_size == sizeof(uint8_t)) {
        memcpy(block, (const uint8_t *)source.units + start, BLOCK_SIZE);
        for (size_t i = 0; i < BLOCK_SIZE; i++)
            all_bits |= (uint8_t)block[i];
    } else {
        const uint16_t *units = (const uint16_t *)source.units + start;

        for (size_t i = 0; i < BLOCK_SIZE; i++) {
            all_bits |= units[i];
            block[i] = (char)units[i];
        }
    }

    return all_bits < FIRST_NON_ASCII && g_string_append_len(text, block, BLOCK_SIZE);
}

GBytes *script_units_encode(struct script_source source)
{
    GString *text = g_string_sized_new(source.length);

    for (size_t i = 0; i < source.length; i++) {
        if (append_plain_block(text, source, i)) {
            i += BLOCK_SIZE - 1;
            continue;
        }

        gunichar point = script_source_unit(source, i);

        if (point < FIRST_NON_ASCII) {
            g_string_append_c(text, (char)point);
            continue;
        }

        if (is_surrogate(point, LEAD_SURROGATE) && i + 1 < source.length &&
            is_surrogate(script_source_unit(source, i + 1), TRAIL_SURROGATE))
            point = FIRST_ASTRAL + ((point & SURROGATE_PAYLOAD) << SURROGATE_BITS) +
                    (script_source_unit(source, ++i) & SURROGATE_PAYLOAD);
        g_string_append_unichar(text, g_unichar_validate(point) ? point : REPLACEMENT);
    }

    return g_string_free_to_bytes(text);
}
