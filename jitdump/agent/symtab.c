#include "agent/symtab.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "agent/probe.h"

/* The table has megabytes. Reading it in pieces is faster than mapping it, and leaves no trace. */
#define SYMBOLS_PER_READ 2048U
#define NAME_SIZE ((size_t)128)
#define NAME_WINDOW_SIZE 4096
#define ANY_DISTANCE (SIZE_MAX / 2)

struct search {
    const void *address;
    const struct symtab_query *queries;
    size_t query_count;
    size_t missing;
    size_t min_size; /* of any array that is wanted */
    size_t max_size;
    size_t distance; /* the largest */

    const char *path;
    uintptr_t bias;
    bool is_executable; /* at `address` */
    int fd;
    Elf64_Shdr symbols;
    Elf64_Shdr names;

    /* The part of the names that was read last. */
    char window[NAME_WINDOW_SIZE];
    size_t window_start;
    size_t window_end;
};

/* dladdr() would do, but it searches tens of thousands of exports for the nearest one. */
static int match_binary(struct dl_phdr_info *binary, size_t size, void *data)
{
    struct search *search = data;
    (void)size;

    for (size_t i = 0; i < binary->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &binary->dlpi_phdr[i];
        uintptr_t offset = (uintptr_t)search->address - binary->dlpi_addr - segment->p_vaddr;

        if (segment->p_type == PT_LOAD && offset < segment->p_memsz) {
            search->path = *binary->dlpi_name ? binary->dlpi_name : "/proc/self/exe";
            search->bias = binary->dlpi_addr;
            search->is_executable = segment->p_flags & PF_X;
            return true;
        }
    }

    return false;
}

static bool read_at(const struct search *search, void *buffer, size_t size, uint64_t offset)
{
    return pread(search->fd, buffer, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(const struct search *search, const Elf64_Ehdr *header, size_t index,
                         Elf64_Shdr *section)
{
    return read_at(search, section, sizeof *section, header->e_shoff + index * sizeof *section);
}

static bool find_sections(struct search *search, uint32_t type)
{
    Elf64_Ehdr header;

    if (!read_at(search, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return false;

    /* Linkers put the symbol table near the end. */
    for (size_t i = header.e_shnum; i-- > 0;) {
        if (!read_section(search, &header, i, &search->symbols))
            return false;
        if (search->symbols.sh_type == type)
            return read_section(search, &header, search->symbols.sh_link, &search->names);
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

/* Returns the name, perhaps cut, or NULL. Neighbours' names are neighbours, so a read serves many.
 */
static const char *read_name(struct search *search, const Elf64_Sym *symbol)
{
    if (symbol->st_name < search->window_start ||
        symbol->st_name + NAME_SIZE > search->window_end) {
        ssize_t size = pread(search->fd, search->window, sizeof search->window - 1,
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
        if (!read_at(search, symbols, count * sizeof *symbols,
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
    struct search search = {
        .address = address,
        .queries = queries,
        .query_count = count,
        .missing = count,
        .min_size = SIZE_MAX,
    };

    for (size_t i = 0; i < count; i++) {
        const struct symtab_query *query = &queries[i];

        search.min_size = MIN(search.min_size, query->min_count * query->element_size);
        search.max_size = MAX(search.max_size, query->max_count * query->element_size);
        search.distance = MAX(search.distance, query->near ? query->distance : ANY_DISTANCE);
    }

    if (!dl_iterate_phdr(match_binary, &search))
        return false;

    search.fd = open(search.path, O_RDONLY | O_CLOEXEC);
    if (search.fd < 0)
        return false;

    bool has_symtab = find_sections(&search, SHT_SYMTAB);
    if (count && (has_symtab || find_sections(&search, SHT_DYNSYM)))
        scan(&search);

    close(search.fd);
    return has_symtab;
}

bool symtab_is_executable(const void *address)
{
    struct search search = {.address = address};

    return dl_iterate_phdr(match_binary, &search) && search.is_executable;
}

void *symtab_find_export(const char *name)
{
    void *address = dlsym(RTLD_DEFAULT, name);

    /* The program must not see our error. */
    if (!address)
        dlerror();
    return address;
}
