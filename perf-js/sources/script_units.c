#include "sources/script_units.h"

#define FIRST_NON_ASCII 0x80U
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

GBytes *script_units_encode(struct script_source source)
{
    GString *text = g_string_sized_new(source.length);

    for (size_t i = 0; i < source.length; i++) {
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
