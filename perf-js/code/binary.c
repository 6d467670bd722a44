#include "code/binary.h"

#include "base/compare.h"
#include "base/hash.h"
#include "base/text.h"
#include "code/range_map.h"

struct binary {
    struct code unnamed;     /* all that has no name; its offsets are the module's addresses */
    GHashTable *functions;   /* the file offset of a symbol to its struct code */
    struct range_map *added; /* file offset to struct code: saved symbols and announced code */
    bool ignores_file;
};

struct binary *binary_new(struct module *module, enum code_origin origin)
{
    struct binary *binary = g_new0(struct binary, 1);

    binary->unnamed = (struct code){.origin = origin, .module = module};
    binary->functions = number_table_new((GDestroyNotify)code_free);
    binary->added = range_map_new(OVERLAP_CUTS);
    return binary;
}

void binary_free(struct binary *binary)
{
    code_clear(&binary->unnamed);
    range_map_free(binary->added);
    g_hash_table_unref(binary->functions);
    g_free(binary);
}

static void add_range(struct binary *binary, uint64_t file_offset, struct code *code)
{
    range_map_insert(binary->added,
                     (struct range){file_offset, file_offset + code->size, file_offset, code});
}

void binary_add_code(struct binary *binary, uint64_t file_offset, struct code *code)
{
    code->module = binary->unnamed.module;

    /* Each process announces the same builtins, and then the functions that they implement. */
    if (!range_map_find(binary->added, file_offset))
        add_range(binary, file_offset, code);
}

static struct code *function_of(struct binary *binary, const struct symbol *symbol,
                                uint64_t file_offset)
{
    struct code *code = g_hash_table_lookup(binary->functions, number_key(file_offset));

    if (code)
        return code;

    code = g_new(struct code, 1);
    *code = (struct code){
        .origin = binary->unnamed.origin,
        .name = bytes_of_string(symbol->name),
        .size = symbol->size,
        .module = binary->unnamed.module,
        .module_address = symbol->address,
    };
    if (!binary->ignores_file)
        code->instructions = module_code(code->module, symbol);

    g_hash_table_insert(binary->functions, number_key(file_offset), code);
    return code;
}

void binary_ignore_file(struct binary *binary)
{
    binary->ignores_file = true;
}

void binary_add_saved_symbol(struct binary *binary, const struct symbol *symbol)
{
    add_range(binary, symbol->address, function_of(binary, symbol, symbol->address));
}

static int compare_addresses(gconstpointer left, gconstpointer right)
{
    return COMPARE(((const struct symbol *)left)->address, ((const struct symbol *)right)->address);
}

GArray *binary_used_symbols(const struct binary *binary)
{
    GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct symbol));
    GHashTableIter iterator;
    gpointer file_offset = NULL;
    gpointer value = NULL;

    g_hash_table_iter_init(&iterator, binary->functions);
    while (g_hash_table_iter_next(&iterator, &file_offset, &value)) {
        const struct code *code = value;
        struct symbol symbol = {GPOINTER_TO_SIZE(file_offset), code->size,
                                (const char *)code->name.data};

        g_array_append_val(symbols, symbol);
    }

    /* So that a symbol inside another is added after it. */
    g_array_sort(symbols, compare_addresses);
    return symbols;
}

struct code *binary_find_code(struct binary *binary, uint64_t file_offset, uint64_t *code_offset)
{
    struct module *module = binary->unnamed.module;
    uint64_t address = binary->ignores_file ? file_offset : module_address(module, file_offset);
    struct symbol symbol;

    if (!binary->ignores_file && module_symbol(module, address, &symbol)) {
        *code_offset = address - symbol.address;
        return function_of(binary, &symbol, file_offset - *code_offset);
    }

    const struct range *added = range_map_find(binary->added, file_offset);
    if (added) {
        *code_offset = file_offset - added->origin;
        return added->value;
    }

    *code_offset = address;
    return &binary->unnamed;
}
