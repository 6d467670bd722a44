#include "code/binary.h"

#include "base/hash.h"
#include "base/text.h"
#include "code/range_map.h"

struct binary {
    struct code unnamed;         /* all that has no name; its offsets are the module's addresses */
    GHashTable *functions;       /* symbol address to struct code */
    struct range_map *announced; /* file offset to struct code, which its feed owns */
};

struct binary *binary_new(struct module *module, enum code_origin origin)
{
    struct binary *binary = g_new(struct binary, 1);

    binary->unnamed = (struct code){.origin = origin, .module = module};
    binary->functions = number_table_new((GDestroyNotify)code_free);
    binary->announced = range_map_new(OVERLAP_EVICTS);
    return binary;
}

void binary_free(struct binary *binary)
{
    code_clear(&binary->unnamed);
    range_map_free(binary->announced);
    g_hash_table_unref(binary->functions);
    g_free(binary);
}

void binary_add_code(struct binary *binary, uint64_t file_offset, struct code *code)
{
    code->module = binary->unnamed.module;
    range_map_insert(binary->announced,
                     (struct range){file_offset, file_offset + code->size, file_offset, code});
}

static struct code *function_of(struct binary *binary, const struct symbol *symbol)
{
    struct code *code = g_hash_table_lookup(binary->functions, number_key(symbol->address));

    if (code)
        return code;

    code = g_new(struct code, 1);
    *code = (struct code){
        .origin = binary->unnamed.origin,
        .name = bytes_of_string(symbol->name),
        .instructions = module_code(binary->unnamed.module, symbol),
        .size = symbol->size,
        .module = binary->unnamed.module,
        .module_address = symbol->address,
    };
    g_hash_table_insert(binary->functions, number_key(symbol->address), code);
    return code;
}

struct code *binary_find_code(struct binary *binary, uint64_t file_offset, uint64_t *code_offset)
{
    uint64_t address = module_address(binary->unnamed.module, file_offset);
    struct symbol symbol;

    if (module_symbol(binary->unnamed.module, address, &symbol)) {
        *code_offset = address - symbol.address;
        return function_of(binary, &symbol);
    }

    const struct range *announced = range_map_find(binary->announced, file_offset);
    if (announced) {
        *code_offset = file_offset - announced->origin;
        return announced->value;
    }

    *code_offset = address;
    return &binary->unnamed;
}
