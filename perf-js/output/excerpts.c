#include "output/excerpts.h"

#include "base/hash.h"
#include "output/table.h"
#include "sources/text_index.h"

#define LONGEST_WHOLE_LINE 240 /* in bytes */
#define WINDOW_LEAD 20         /* characters before the position */
#define POSITION_MARK "▸"

struct excerpts {
    GHashTable *indexes; /* a source's address to its struct text_index */
};

static void free_index(gpointer index)
{
    text_index_clear(index);
    g_free(index);
}

struct excerpts *excerpts_new(void)
{
    struct excerpts *excerpts = g_new(struct excerpts, 1);

    excerpts->indexes = number_table_new(free_index);
    return excerpts;
}

void excerpts_free(struct excerpts *excerpts)
{
    g_hash_table_unref(excerpts->indexes);
    g_free(excerpts);
}

static const struct text_index *index_of(struct excerpts *excerpts, struct bytes source)
{
    struct text_index *index = g_hash_table_lookup(excerpts->indexes, source.data);

    if (!index) {
        index = g_new(struct text_index, 1);
        g_hash_table_insert(excerpts->indexes, (gpointer)source.data, index);
        text_take_prefix(&source, BYTE_ORDER_MARK);
        text_index_init(index, source);
    }
    return index;
}

struct bytes excerpts_line(struct excerpts *excerpts, struct bytes source, int32_t line)
{
    return line > 0 ? text_index_line(index_of(excerpts, source), line - 1) : (struct bytes){0};
}

struct window excerpts_window(struct excerpts *excerpts, struct bytes source,
                              struct source_position position)
{
    const struct text_index *index = index_of(excerpts, source);
    struct bytes line = text_index_line(index, position.line - 1);
    size_t offset =
        text_index_offset(index, (struct place){position.line - 1, MAX(position.column, 1) - 1});
    size_t mark = MIN(offset - (size_t)(line.data - index->text.data), line.size);
    const char *first = (const char *)line.data;
    const char *start = first + mark;

    for (int i = 0; i < WINDOW_LEAD && start > first; i++)
        start = g_utf8_prev_char(start);

    return (struct window){
        g_strdup_printf("%s%.*s%s", start > first ? ELLIPSIS : "", (int)(first + mark - start),
                        start, position.column > 0 ? POSITION_MARK : ""),
        {line.data + mark, line.size - mark},
    };
}

bool line_is_long(struct bytes line)
{
    return line.size > LONGEST_WHOLE_LINE;
}

struct bytes first_characters(struct bytes text, size_t count)
{
    size_t size = 0;

    for (; count && size < text.size; count--)
        size += (size_t)g_utf8_skip[text.data[size]];
    return (struct bytes){text.data, MIN(size, text.size)};
}
