#include "symbols/symbol_table.h"

#define SIZE_BITS 29
#define MAX_SYMBOL_SIZE ((1U << SIZE_BITS) - 1)

#define DIGIT_BITS 11
#define DIGIT_COUNT (1U << DIGIT_BITS)

/* Small, because first touches of memory are much of the cost of loading a table. */
struct entry {
    uint64_t address;
    uint32_t name;
    uint32_t size : SIZE_BITS;
    uint32_t binding : 2;
    uint32_t open_ended : 1;
};

struct symbol_table {
    GArray *entries;   /* of struct entry, by address */
    GArray *enclosing; /* of struct entry, by address: those that other symbols start inside */
    GBytes *names;
};

struct symbol_table *symbol_table_new(size_t expected_count)
{
    struct symbol_table *table = g_new0(struct symbol_table, 1);

    table->entries = g_array_sized_new(false, false, sizeof(struct entry), expected_count);
    table->enclosing = g_array_new(false, false, sizeof(struct entry));
    return table;
}

void symbol_table_free(struct symbol_table *table)
{
    if (!table)
        return;

    g_array_unref(table->entries);
    g_array_unref(table->enclosing);
    g_bytes_unref(table->names);
    g_free(table);
}

void symbol_table_add(struct symbol_table *table, const struct symbol_definition *definition)
{
    struct entry entry = {
        .address = definition->address,
        .name = definition->name,
        .size = MIN(definition->size, MAX_SYMBOL_SIZE),
        .binding = definition->binding,
        .open_ended = definition->open_ended,
    };

    g_array_append_val(table->entries, entry);
}

static struct entry *entries_of(const GArray *array)
{
    return (struct entry *)(void *)array->data;
}

static void sort_by_digit(const struct entry *from, struct entry *to, size_t count, unsigned shift)
{
    uint32_t next[DIGIT_COUNT + 1] = {0};

    for (size_t i = 0; i < count; i++)
        next[(from[i].address >> shift) % DIGIT_COUNT + 1]++;
    for (size_t digit = 1; digit < DIGIT_COUNT; digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[next[(from[i].address >> shift) % DIGIT_COUNT]++] = from[i];
}

/* A radix sort: on Node's symbols, a comparison sort takes a fifth of a small report's time. */
static void sort_entries(struct entry *entries, size_t count)
{
    uint64_t varying_bits = 0;
    bool sorted = true;

    for (size_t i = 1; i < count; i++) {
        varying_bits |= entries[i].address ^ entries[0].address;
        sorted &= entries[i - 1].address <= entries[i].address;
    }
    if (sorted)
        return;

    g_autofree struct entry *spare = g_new(struct entry, count);
    struct entry *from = entries;
    struct entry *to = spare;

    for (unsigned shift = 0; shift < 64 && varying_bits >> shift; shift += DIGIT_BITS) {
        struct entry *emptied = from;

        sort_by_digit(from, to, count, shift);
        from = to;
        to = emptied;
    }

    if (from != entries)
        memcpy(entries, from, count * sizeof *entries);
}

static bool entry_holds(const struct entry *entry, uint64_t address)
{
    return address - entry->address < entry->size;
}

void symbol_table_sort(struct symbol_table *table, GBytes *names)
{
    struct entry *entries = entries_of(table->entries);
    const struct entry *outer = NULL;
    const struct entry *listed = NULL;

    table->names = g_bytes_ref(names);
    sort_entries(entries, table->entries->len);

    for (size_t i = 0; i < table->entries->len; i++) {
        const struct entry *entry = &entries[i];

        if (!outer || !entry_holds(outer, entry->address)) {
            outer = entry->open_ended ? NULL : entry;
        } else if (entry->address == outer->address) {
            if (!entry->open_ended && entry->size > outer->size)
                outer = entry;
        } else if (outer != listed) {
            g_array_append_vals(table->enclosing, outer, 1);
            listed = outer;
        }
    }
}

/* How many entries start at or below `address`. */
static size_t count_up_to(const GArray *array, uint64_t address)
{
    size_t low = 0;
    size_t high = array->len;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (entries_of(array)[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const char *entry_name(const struct symbol_table *table, const struct entry *entry)
{
    struct bytes names;

    names.data = g_bytes_get_data(table->names, &names.size);
    struct reader reader = reader_at(names, entry->name);
    return reader_string(&reader);
}

/* Leading underscores count before binding, since libc's public names are often weak. */
static bool is_better_alias(const struct symbol_table *table, const struct entry *a,
                            const struct entry *b)
{
    const char *a_name = entry_name(table, a);
    const char *b_name = entry_name(table, b);

    if (a->open_ended != b->open_ended)
        return b->open_ended;
    if (strspn(a_name, "_") != strspn(b_name, "_"))
        return strspn(a_name, "_") < strspn(b_name, "_");
    if (a->binding != b->binding)
        return a->binding < b->binding;
    if (strcspn(a_name, "@") != strcspn(b_name, "@"))
        return strcspn(a_name, "@") < strcspn(b_name, "@");
    return strcmp(a_name, b_name) < 0;
}

/* The best of the symbols that share a start with the last of `count` and hold `address`. */
static const struct entry *best_alias(const struct symbol_table *table, size_t count,
                                      uint64_t address)
{
    const struct entry *entries = entries_of(table->entries);
    const struct entry *best = NULL;
    bool any_sized = false;

    for (size_t i = count; i > 0 && entries[i - 1].address == entries[count - 1].address; i--) {
        const struct entry *entry = &entries[i - 1];

        any_sized |= !entry->open_ended;
        if (entry_holds(entry, address) && (!best || is_better_alias(table, entry, best)))
            best = entry;
    }

    /* A label at the start of a function does not name the gap after it. */
    return best && best->open_ended && any_sized ? NULL : best;
}

bool symbol_table_find(const struct symbol_table *table, uint64_t address, struct symbol *symbol)
{
    if (!table)
        return false;

    size_t count = count_up_to(table->entries, address);
    const struct entry *entry = best_alias(table, count, address);
    size_t outer_count = count_up_to(table->enclosing, address);

    /* Nor does a label inside a function name anything. */
    if (outer_count && (!entry || entry->open_ended)) {
        const struct entry *outer = &entries_of(table->enclosing)[outer_count - 1];

        if (entry_holds(outer, entry ? entry->address : address))
            entry = best_alias(table, count_up_to(table->entries, outer->address), address);
    }
    if (!entry)
        return false;

    *symbol = (struct symbol){entry->address, entry->size, entry_name(table, entry)};
    if (entry->open_ended && count < table->entries->len)
        symbol->size = MIN(entry->size, entries_of(table->entries)[count].address - entry->address);
    return symbol->name[0] != '\0';
}
