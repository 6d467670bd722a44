#include "agent/utf8.h"

#define SURROGATE_MASK 0xfc00U
#define LEAD_SURROGATE 0xd800U
#define TRAIL_SURROGATE 0xdc00U

static size_t encode_code_point(uint32_t point, uint8_t *out)
{
    static const uint8_t lead_bits[] = {0x00, 0xc0, 0xe0, 0xf0};
    size_t trailing = (size_t)(point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

    for (size_t i = trailing; i > 0; i--) {
        out[i] = 0x80 | (point & 0x3f);
        point >>= 6;
    }

    out[0] = (uint8_t)(lead_bits[trailing] | point);
    return trailing + 1;
}

size_t utf8_encode(const uint16_t *units, size_t length, uint8_t *out)
{
    size_t size = 0;

    for (size_t i = 0; i < length; i++) {
        uint32_t point = units[i] ? units[i] : ' ';

        if ((point & SURROGATE_MASK) == LEAD_SURROGATE && i + 1 < length &&
            (units[i + 1] & SURROGATE_MASK) == TRAIL_SURROGATE)
            point = 0x10000 + ((point - LEAD_SURROGATE) << 10) + (units[++i] - TRAIL_SURROGATE);
        size += encode_code_point(point, out + size);
    }

    return size;
}
