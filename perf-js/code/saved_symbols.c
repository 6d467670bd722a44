#include "code/saved_symbols.h"

#include <inttypes.h>

struct saved_symbols {
    GHashTable *lists; /* key to a struct reader at its count */
};

char *saved_symbols_key(const struct mapping_event *mapping)
{
    return g_strdup_printf("%" PRIu64 " %" PRIu64 " %s", mapping->inode, mapping->inode_generation,
                           mapping->path);
}

static void append_string(GByteArray *out, const char *text)
{
    g_byte_array_append(out, (const guint8 *)text, (guint)strlen(text) + 1);
}

void saved_symbols_append(GByteArray *out, const char *key, const struct binary *binary)
{
    g_autoptr(GArray) symbols = binary_used_symbols(binary);
    uint32_t count = symbols->len;

    if (!count)
        return;

    append_string(out, key);
    g_byte_array_append(out, (const guint8 *)&count, sizeof count);

    for (uint32_t i = 0; i < count; i++) {
        const struct symbol *symbol = &g_array_index(symbols, struct symbol, i);

        g_byte_array_append(out, (const guint8 *)&symbol->address, sizeof symbol->address);
        g_byte_array_append(out, (const guint8 *)&symbol->size, sizeof symbol->size);
        append_string(out, symbol->name);
    }
}

/* With no binary, this only moves past the list. */
static void read_list(struct reader *reader, struct binary *binary)
{
    for (uint32_t left = reader_u32(reader); left > 0 && !reader->failed; left--) {
        struct symbol symbol;

        symbol.address = reader_u64(reader);
        symbol.size = reader_u64(reader);
        symbol.name = reader_string(reader);
        if (binary && !reader->failed)
            binary_add_saved_symbol(binary, &symbol);
    }
}

struct saved_symbols *saved_symbols_read(struct bytes bytes, struct warnings *warnings)
{
    struct saved_symbols *saved = g_new(struct saved_symbols, 1);
    struct reader reader = reader_of(bytes);

    saved->lists = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    while (reader.left) {
        const char *key = reader_string(&reader);

        g_hash_table_insert(saved->lists, (gpointer)key, g_memdup2(&reader, sizeof reader));
        read_list(&reader, NULL);
    }

    if (reader.failed)
        warnings_add(warnings,
                     "the recording's symbols are damaged, so some native code has no name");
    return saved;
}

void saved_symbols_free(struct saved_symbols *saved)
{
    if (!saved)
        return;

    g_hash_table_unref(saved->lists);
    g_free(saved);
}

void saved_symbols_fill(const struct saved_symbols *saved, const char *key, struct binary *binary)
{
    const struct reader *list = g_hash_table_lookup(saved->lists, key);
    struct reader reader = list ? *list : (struct reader){0};

    binary_ignore_file(binary);
    read_list(&reader, binary);
}
