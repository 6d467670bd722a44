#include "code/bytecode_names.h"

#include "base/hash.h"

/* A position table starts with the function's own offset in its script. */
#define HASHED_BYTES 16

static guint hash_function(gconstpointer key)
{
    const struct code *code = key;
    uint64_t hash = hash_add(hash_add(code->script->isolate, code->script->engine_id), code->size);

    for (size_t i = 0; i < MIN(code->positions.size, HASHED_BYTES); i++)
        hash = hash_add(hash, code->positions.data[i]);
    return hash_finish(hash);
}

static gboolean is_same_function(gconstpointer left_key, gconstpointer right_key)
{
    const struct code *left = left_key;
    const struct code *right = right_key;

    return left->script->isolate == right->script->isolate &&
           left->script->engine_id == right->script->engine_id && left->size == right->size &&
           bytes_equal(left->positions, right->positions);
}

GHashTable *bytecode_names_new(void)
{
    return g_hash_table_new(hash_function, is_same_function);
}

void bytecode_names_complete(GHashTable *names, struct code *bytecode)
{
    if (!bytecode->script || !bytecode->positions.size)
        return;

    if (bytecode->name.size) {
        g_hash_table_add(names, bytecode);
        return;
    }

    const struct code *earlier = g_hash_table_lookup(names, bytecode);
    if (earlier)
        bytecode->name = earlier->name;
}
