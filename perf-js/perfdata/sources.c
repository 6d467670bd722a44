#include "perfdata/sources.h"

#include "base/hash.h"
#include "perfdata/event_names.h"

#define MAX_SOURCES (1 << 16)
#define MAX_IDS (1 << 22) /* each is a file descriptor that perf had open */

static void source_free(void *pointer)
{
    struct event_source *source = pointer;

    g_free(source->name);
    g_free(source);
}

void sources_init(struct sources *sources)
{
    sources->list = g_ptr_array_new_with_free_func(source_free);
    sources->by_id = number_table_new(NULL);
}

void sources_clear(struct sources *sources)
{
    g_ptr_array_unref(sources->list);
    g_hash_table_unref(sources->by_id);
}

bool sources_add(struct sources *sources, struct bytes attr, struct bytes ids)
{
    size_t id_count = ids.size / sizeof(uint64_t);

    if (sources->list->len == MAX_SOURCES || g_hash_table_size(sources->by_id) + id_count > MAX_IDS)
        return false;

    struct event_source *source = g_new0(struct event_source, 1);
    struct reader reader = reader_of(attr);

    reader_copy(&reader, &source->attr, MIN(attr.size, sizeof source->attr));
    source->name = event_name_from_attr(&source->attr);
    g_ptr_array_add(sources->list, source);

    for (size_t i = 0; i < id_count; i++)
        g_hash_table_insert(sources->by_id, number_key(bytes_u64(ids, i)),
                            number_key(sources->list->len));
    return true;
}

void sources_rename(struct sources *sources, uint32_t index, const char *name)
{
    if (index >= sources->list->len || !*name)
        return;

    struct event_source *source = g_ptr_array_index(sources->list, index);
    g_free(source->name);
    source->name = g_utf8_make_valid(name, -1);
}

uint32_t sources_find_id(const struct sources *sources, uint64_t id)
{
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(sources->by_id, number_key(id)));

    if (found)
        return found - 1;
    return sources->list->len == 1 ? 0 : NO_SOURCE;
}

uint32_t sources_find_record(const struct sources *sources, const struct record *record)
{
    if (sources->list->len <= 1)
        return sources->list->len ? 0 : NO_SOURCE;

    /* The records that perf makes up have id 0, and the first source's layout. */
    uint64_t id = record_id(sources_attr(sources, 0), record);
    return id ? sources_find_id(sources, id) : 0;
}
