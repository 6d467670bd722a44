#include "agent/symtab.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "agent/binary.h"
#include "agent/probe.h"

/* The table has megabytes. Reading it in pieces is faster than mapping it, and leaves no trace. */
#define SYMBOLS_PER_READ 2048U
#define NAME_SIZE ((size_t)128)
#define NAME_WINDOW_SIZE 4096
#define ANY_DISTANCE (SIZE_MAX / 2)

struct search {
    const struct symtab_query *queries;
    size_t query_count;
    size_t missing;
    size_t min_size; /* of any array that is wanted */
    size_t max_size;
    size_t distance; /* the largest */

    uintptr_t bias;
    struct binary_file file;
    Elf64_Shdr symbols;
    Elf64_Shdr names;

    /* The part of the names that was read last. */
    char window[NAME_WINDOW_SIZE];
    size_t window_start;
    size_t window_end;
};

static bool find_sections(struct search *search, uint32_t type)
{
    const struct binary_file *file = &search->file;

    /* Linkers put the symbol table near the end. */
    for (size_t i = file->header.e_shnum; i-- > 0;) {
        if (!binary_file_section(file, i, &search->symbols))
            return false;
        if (search->symbols.sh_type == type)
            return binary_file_section(file, search->symbols.sh_link, &search->names);
    }

    return false;
}

static bool size_fits(const struct symtab_query *query, size_t size)
{
    return size >= query->min_count * query->element_size &&
           size <= query->max_count * query->element_size && size % query->element_size == 0;
}

static bool place_fits(const struct symtab_query *query, uintptr_t address)
{
    uintptr_t near = (uintptr_t)query->near;

    return !near || MAX(address, near) - MIN(address, near) <= query->distance;
}

/* Returns the name, perhaps cut, or NULL. One read serves the next symbols too. */
static const char *read_name(struct search *search, const Elf64_Sym *symbol)
{
    if (symbol->st_name < search->window_start ||
        symbol->st_name + NAME_SIZE > search->window_end) {
        ssize_t size = pread(search->file.fd, search->window, sizeof search->window - 1,
                             (off_t)(search->names.sh_offset + symbol->st_name));
        if (size <= 0)
            return NULL;

        search->window[size] = '\0';
        search->window_start = symbol->st_name;
        search->window_end = search->window_start + (size_t)size;
    }

    return search->window + (symbol->st_name - search->window_start);
}

static bool name_fits(struct search *search, const struct symtab_query *query,
                      const Elf64_Sym *symbol)
{
    const char *name = read_name(search, symbol);
    if (!name)
        return false;

    for (size_t i = 0; i < SYMTAB_MAX_SPELLINGS && query->names[i]; i++) {
        if (strcmp(name, query->names[i]) == 0)
            return true;
    }

    return false;
}

static void consider(struct search *search, const Elf64_Sym *symbol)
{
    uintptr_t address = search->bias + symbol->st_value;

    for (size_t i = 0; i < search->query_count; i++) {
        const struct symtab_query *query = &search->queries[i];

        if (!query->result->data && place_fits(query, address) &&
            size_fits(query, symbol->st_size) && name_fits(search, query, symbol) &&
            probe_readable(address, symbol->st_size)) {
            *query->result = (struct span){(const void *)address, symbol->st_size};
            search->missing--;
        }
    }
}

static void scan(struct search *search)
{
    Elf64_Sym *symbols = malloc(SYMBOLS_PER_READ * sizeof *symbols);
    size_t total = search->symbols.sh_size / sizeof *symbols;
    int type = search->queries->near ? STT_FUNC : STT_OBJECT;
    uintptr_t first_value = (uintptr_t)search->queries->near - search->bias - search->distance;

    for (size_t first = 0; symbols && first < total && search->missing; first += SYMBOLS_PER_READ) {
        size_t count = MIN(SYMBOLS_PER_READ, total - first);
        if (!binary_file_read(&search->file, symbols, count * sizeof *symbols,
                              search->symbols.sh_offset + first * sizeof *symbols))
            break;

        /* Each test alone is hard to predict, so they are made into one branch. */
        for (const Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++) {
            bool has_type = ELF64_ST_TYPE(symbol->st_info) == type;
            bool has_size =
                symbol->st_size - search->min_size <= search->max_size - search->min_size;
            bool is_near = symbol->st_value - first_value <= 2 * search->distance;

            if (has_type & has_size & is_near)
                consider(search, symbol);
        }
    }

    free(symbols);
}

bool symtab_find(const void *address, const struct symtab_query *queries, size_t count)
{
    struct binary binary = binary_at(address);
    struct search search = {
        .queries = queries,
        .query_count = count,
        .missing = count,
        .min_size = SIZE_MAX,
        .bias = binary.bias,
    };

    for (size_t i = 0; i < count; i++) {
        const struct symtab_query *query = &queries[i];

        search.min_size = MIN(search.min_size, query->min_count * query->element_size);
        search.max_size = MAX(search.max_size, query->max_count * query->element_size);
        search.distance = MAX(search.distance, query->near ? query->distance : ANY_DISTANCE);
    }

    if (!binary_file_open(&search.file, &binary))
        return false;

    bool has_symtab = find_sections(&search, SHT_SYMTAB);
    if (count && (has_symtab || find_sections(&search, SHT_DYNSYM)))
        scan(&search);

    binary_file_close(&search.file);
    return has_symtab;
}
