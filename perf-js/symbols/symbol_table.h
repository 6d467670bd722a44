/*
 * Functions by address, wherever they were read from. Add the symbols in any order, sort once, then
 * look up. Names are not touched until a lookup needs them.
 */
#pragma once

#include "symbols/module.h"

/* In order of preference among aliases. */
enum symbol_binding {
    SYMBOL_GLOBAL,
    SYMBOL_WEAK,
    SYMBOL_LOCAL,
};

struct symbol_definition {
    uint64_t address;
    uint64_t size;
    uint32_t name; /* an offset in the table's names */
    enum symbol_binding binding;
    /* The size is only a limit: the symbol ends at the next one, and yields to any with a size. */
    bool open_ended;
};

struct symbol_table;

struct symbol_table *symbol_table_new(size_t expected_count);
void symbol_table_free(struct symbol_table *table);

void symbol_table_add(struct symbol_table *table, const struct symbol_definition *definition);

/* Ends the adding. `names` holds NUL-terminated strings, and the table keeps a reference to it. */
void symbol_table_sort(struct symbol_table *table, GBytes *names);

/* Finds the symbol that holds `address`, under its most public name. A NULL table is empty. */
bool symbol_table_find(const struct symbol_table *table, uint64_t address, struct symbol *symbol);
