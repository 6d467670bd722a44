#include "output/html/excerpts.h"

#include "base/hash.h"
#include "base/text.h"
#include "output/text_parts.h"

#define LONGEST_WHOLE_LINE 240 /* in bytes */
#define WINDOW_BEFORE 20       /* in UTF-16 units, as columns are */
#define WINDOW_AFTER 60
#define POSITION_MARK "▸"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct excerpts {
    GHashTable *lines;      /* a source's address to a GArray of struct bytes */
    GHashTable *long_lines; /* a line's address to a GArray of gunichar2 */
};

struct excerpts *excerpts_new(void)
{
    struct excerpts *excerpts = g_new(struct excerpts, 1);

    excerpts->lines = number_table_new((GDestroyNotify)g_array_unref);
    excerpts->long_lines = number_table_new((GDestroyNotify)g_array_unref);
    return excerpts;
}

void excerpts_free(struct excerpts *excerpts)
{
    g_hash_table_unref(excerpts->long_lines);
    g_hash_table_unref(excerpts->lines);
    g_free(excerpts);
}

/* Its data is NULL if the source has no such line. */
static struct bytes find_line(struct excerpts *excerpts, struct bytes source, int32_t number)
{
    GArray *lines = g_hash_table_lookup(excerpts->lines, source.data);

    if (!lines) {
        lines = g_array_new(FALSE, FALSE, sizeof(struct bytes));
        g_hash_table_insert(excerpts->lines, (gpointer)source.data, lines);

        text_take_prefix(&source, BYTE_ORDER_MARK);
        while (source.size) {
            struct bytes line = text_take_script_line(&source);

            g_array_append_val(lines, line);
        }
    }

    if (number < 1 || (guint)number > lines->len)
        return (struct bytes){0};
    return g_array_index(lines, struct bytes, number - 1);
}

static char *valid_text(struct bytes text)
{
    return g_utf8_make_valid((const char *)text.data, (gssize)text.size);
}

static const GArray *units_of_line(struct excerpts *excerpts, struct bytes line)
{
    GArray *units = g_hash_table_lookup(excerpts->long_lines, line.data);

    if (!units) {
        g_autofree char *text = valid_text(line);
        glong count = 0;
        g_autofree gunichar2 *converted = g_utf8_to_utf16(text, -1, NULL, &count, NULL);

        units = g_array_new(TRUE, FALSE, sizeof(gunichar2));
        g_array_append_vals(units, converted, (guint)count);
        g_hash_table_insert(excerpts->long_lines, (gpointer)line.data, units);
    }
    return units;
}

/* The nearest place in the line that does not split a surrogate pair. */
static glong boundary(const GArray *units, glong place)
{
    const gunichar2 surrogate_mask = 0xfc00;
    const gunichar2 low_surrogate = 0xdc00;

    place = CLAMP(place, 0, (glong)units->len);
    return place - ((g_array_index(units, gunichar2, place) & surrogate_mask) == low_surrogate);
}

static char *window_text(const GArray *units, int32_t column)
{
    const gunichar2 *text = &g_array_index(units, gunichar2, 0);
    glong mark = boundary(units, (glong)column - 1);
    glong start = boundary(units, mark - WINDOW_BEFORE);
    glong end = boundary(units, mark + WINDOW_AFTER);
    g_autofree char *before = g_utf16_to_utf8(text + start, mark - start, NULL, NULL, NULL);
    g_autofree char *after = g_utf16_to_utf8(text + mark, end - mark, NULL, NULL, NULL);

    return g_strconcat(start ? ELLIPSIS : "", before, column > 0 ? POSITION_MARK : "", after,
                       end < (glong)units->len ? ELLIPSIS : "", NULL);
}

bool excerpts_line_is_long(struct excerpts *excerpts, struct bytes source, int32_t line)
{
    return find_line(excerpts, source, line).size > LONGEST_WHOLE_LINE;
}

char *excerpts_text(struct excerpts *excerpts, struct bytes source, struct source_position position)
{
    struct bytes line = find_line(excerpts, source, position.line);

    if (line.size > LONGEST_WHOLE_LINE)
        return window_text(units_of_line(excerpts, line), position.column);
    return line.data ? valid_text(line) : NULL;
}
