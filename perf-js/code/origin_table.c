#include "code/origin_table.h"

#include "base/hash.h"

/* Both are by address. */
struct origin_table {
    GHashTable *bytecodes;
    GHashTable *waiting; /* code that has nothing but its tables */
};

struct origin_table *origin_table_new(void)
{
    struct origin_table *table = g_new(struct origin_table, 1);

    table->bytecodes = number_table_new(NULL);
    table->waiting = number_table_new((GDestroyNotify)code_free);
    return table;
}

void origin_table_free(struct origin_table *table)
{
    g_hash_table_unref(table->bytecodes);
    g_hash_table_unref(table->waiting);
    g_free(table);
}

void origin_table_add_bytecode(struct origin_table *table, uint64_t address, struct code *bytecode)
{
    g_hash_table_insert(table->bytecodes, number_key(address), bytecode);
}

void origin_table_add(struct origin_table *table, const struct side_origins *record,
                      struct bytes positions, struct bytes inlinings)
{
    struct reader reader = reader_of(inlinings);
    struct code *tables = g_new0(struct code, 1);

    tables->bytecode = g_hash_table_lookup(table->bytecodes, number_key(record->bytecode_address));
    tables->positions = positions;
    tables->inlining_count = (uint32_t)(inlinings.size / sizeof(struct side_origin_inlining));
    tables->inlinings = g_new(struct inlining, tables->inlining_count);

    for (uint32_t i = 0; i < tables->inlining_count; i++) {
        struct side_origin_inlining entry;

        reader_copy(&reader, &entry, sizeof entry);
        tables->inlinings[i] = (struct inlining){
            entry.call_position,
            g_hash_table_lookup(table->bytecodes, number_key(entry.bytecode_address))};
    }

    g_hash_table_insert(table->waiting, number_key(record->address), tables);
}

void origin_table_complete(struct origin_table *table, uint64_t address, struct code *code)
{
    struct code *tables = g_hash_table_lookup(table->waiting, number_key(address));
    if (!tables)
        return;

    g_free(code->inlinings);
    code->bytecode = tables->bytecode;
    code->positions = tables->positions;
    code->inlining_count = tables->inlining_count;
    code->inlinings = g_steal_pointer(&tables->inlinings);
    g_hash_table_remove(table->waiting, number_key(address));
}
