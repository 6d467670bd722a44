#include "sources/mappings.h"

#include "base/compare.h"

#define DIGIT_BITS 5
#define DIGIT_CONTINUES (1 << DIGIT_BITS)
#define MAX_NUMBER_BITS 35

enum field {
    COLUMN,
    SOURCE,
    ORIGINAL_LINE,
    ORIGINAL_COLUMN,
    NAME,
    FIELD_COUNT
};

/* Each digit's value plus one, so that other bytes have 0. */
static const uint8_t *digit_table(void)
{
    static const char digits[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/";
    static uint8_t table[UINT8_MAX + 1];

    for (size_t i = 0; digits[i]; i++)
        table[(uint8_t)digits[i]] = (uint8_t)(i + 1);
    return table;
}

/* A base64 VLQ has its low bits first, and its sign in the lowest. */
static bool read_number(struct reader *reader, const uint8_t *table, int64_t *number)
{
    int64_t bits = 0;

    for (unsigned shift = 0; shift < MAX_NUMBER_BITS; shift += DIGIT_BITS) {
        int digit = table[reader_u8(reader)] - 1;

        if (digit < 0)
            return false;

        bits |= (int64_t)(digit & (DIGIT_CONTINUES - 1)) << shift;
        if (!(digit & DIGIT_CONTINUES)) {
            *number = bits & 1 ? -(bits >> 1) : bits >> 1;
            return true;
        }
    }
    return false;
}

static bool is_at_separator(const struct reader *reader)
{
    return !reader->left || *reader->next == ',' || *reader->next == ';';
}

/* Adds one segment's differences to `fields`. Gives how many it has, or 0 if it is malformed. */
static size_t read_fields(struct reader *reader, const uint8_t *table, int64_t *fields)
{
    size_t count = 0;

    for (int64_t change = 0; !is_at_separator(reader); count++) {
        if (count == FIELD_COUNT || !read_number(reader, table, &change))
            return 0;

        fields[count] += change;
        if (fields[count] < 0 || fields[count] >= INT32_MAX)
            return 0;
    }

    return count == SOURCE || count >= NAME ? count : 0;
}

bool mappings_decode(struct bytes text, const struct section *section, GArray *segments,
                     GError **error)
{
    const uint8_t *table = digit_table();
    struct reader reader = reader_of(text);
    int64_t fields[FIELD_COUNT] = {[COLUMN] = section->start.column};
    int64_t line = section->start.line;

    while (reader.left) {
        if (is_at_separator(&reader)) {
            if (reader_u8(&reader) == ';') {
                line++;
                fields[COLUMN] = 0;
            }
            continue;
        }

        size_t count = read_fields(&reader, table, fields);

        if (!count || line >= INT32_MAX)
            return fail(error, "its mappings are malformed near character %zu",
                        text.size - reader.left);
        if (count > SOURCE && fields[SOURCE] >= section->source_count)
            return fail(error, "its mappings use a source that it does not list");

        bool has_name = count > NAME && fields[NAME] < section->name_count;
        struct segment segment = {
            .generated = {(int32_t)line, (int32_t)fields[COLUMN]},
            .original = {(int32_t)fields[ORIGINAL_LINE], (int32_t)fields[ORIGINAL_COLUMN]},
            .source = count > SOURCE ? (int32_t)(fields[SOURCE] + section->first_source) : NO_INDEX,
            .name = has_name ? (int32_t)(fields[NAME] + section->first_name) : NO_INDEX,
        };

        g_array_append_val(segments, segment);
    }

    return true;
}

static int compare_places(struct place left, struct place right)
{
    return left.line != right.line ? COMPARE(left.line, right.line)
                                   : COMPARE(left.column, right.column);
}

static int compare_segments(gconstpointer left, gconstpointer right)
{
    return compare_places(((const struct segment *)left)->generated,
                          ((const struct segment *)right)->generated);
}

static const struct segment *segment_at(const GArray *segments, size_t index)
{
    return &g_array_index(segments, struct segment, index);
}

void mappings_sort(GArray *segments)
{
    for (guint i = 1; i < segments->len; i++) {
        if (compare_segments(segment_at(segments, i - 1), segment_at(segments, i)) > 0) {
            g_array_sort(segments, compare_segments);
            return;
        }
    }
}

static size_t count_up_to(const GArray *segments, struct place place)
{
    size_t count = 0;

    for (size_t high = segments->len; count < high;) {
        size_t middle = count + (high - count) / 2;

        if (compare_places(segment_at(segments, middle)->generated, place) <= 0)
            count = middle + 1;
        else
            high = middle;
    }
    return count;
}

const struct segment *mappings_find(const GArray *segments, struct place place)
{
    bool is_whole_line = place.column < 0;
    size_t count =
        count_up_to(segments, (struct place){place.line, is_whole_line ? INT32_MAX : place.column});
    const struct segment *last = count ? segment_at(segments, count - 1) : NULL;

    if (!last || last->generated.line != place.line || last->source == NO_INDEX)
        return NULL;
    if (!is_whole_line)
        return last;

    const struct segment *first = segment_at(segments, count_up_to(segments, place));

    return first->source == last->source && first->original.line == last->original.line ? first
                                                                                        : NULL;
}
