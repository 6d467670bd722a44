#include "symbols/elf_symbols.h"

#define PLT_ENTRY_SIZE 16

static struct bytes section_bytes(Elf_Scn *section)
{
    Elf_Data *data = elf_getdata(section, NULL);

    return data && data->d_buf ? (struct bytes){data->d_buf, data->d_size} : (struct bytes){0};
}

/* For each section, the address at which it ends if it holds code, or else 0. */
static GArray *read_code_ends(Elf *elf)
{
    GArray *ends = g_array_new(false, false, sizeof(uint64_t));
    GElf_Shdr header;

    while (gelf_getshdr(elf_getscn(elf, ends->len), &header)) {
        uint64_t end = header.sh_flags & SHF_EXECINSTR ? header.sh_addr + header.sh_size : 0;
        g_array_append_val(ends, end);
    }
    return ends;
}

static enum symbol_binding binding_of(const GElf_Sym *symbol)
{
    if (GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
        return SYMBOL_LOCAL;
    return GELF_ST_BIND(symbol->st_info) == STB_WEAK ? SYMBOL_WEAK : SYMBOL_GLOBAL;
}

/* Assembly often leaves out the type. */
static bool may_be_function(const GElf_Sym *symbol)
{
    int type = GELF_ST_TYPE(symbol->st_info);

    return symbol->st_name && (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE);
}

struct symbol_table *elf_symbols_read(const struct elf_file *file, GElf_Word section_type)
{
    Elf_Scn *section = elf_file_section(file, section_type);
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Shdr header;

    if (!data || !gelf_getshdr(section, &header))
        return NULL;

    g_autoptr(GArray) code_ends = read_code_ends(file->elf);
    struct symbol_table *table = symbol_table_new(data->d_size / sizeof(GElf_Sym));
    GElf_Sym symbol;

    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        if (!may_be_function(&symbol) || symbol.st_shndx >= code_ends->len)
            continue;

        uint64_t code_end = g_array_index(code_ends, uint64_t, symbol.st_shndx);
        if (symbol.st_value >= code_end)
            continue;

        struct symbol_definition definition = {
            .address = symbol.st_value,
            .size = symbol.st_size ? symbol.st_size : code_end - symbol.st_value,
            .name = symbol.st_name,
            .binding = binding_of(&symbol),
            .open_ended = !symbol.st_size,
        };
        symbol_table_add(table, &definition);
    }

    struct bytes strings = section_bytes(elf_getscn(file->elf, header.sh_link));
    g_autoptr(GBytes) names = g_bytes_new_static(strings.data, strings.size);

    symbol_table_sort(table, names);
    return table;
}

/* Maps the address of each slot of the global offset table to the name of what it will hold. */
static GHashTable *read_slot_names(const struct elf_file *file)
{
    GHashTable *names = g_hash_table_new(NULL, NULL);
    Elf_Scn *symbol_section = elf_file_section(file, SHT_DYNSYM);
    Elf_Data *symbols = elf_getdata(symbol_section, NULL);
    GElf_Shdr symbols_header;

    if (!gelf_getshdr(symbol_section, &symbols_header))
        return names;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        GElf_Rela relocation;
        GElf_Sym symbol;

        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
            continue;

        Elf_Data *relocations = elf_getdata(section, NULL);
        for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
            uint64_t type = GELF_R_TYPE(relocation.r_info);

            if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
                gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol)) {
                g_hash_table_insert(names, GSIZE_TO_POINTER(relocation.r_offset),
                                    elf_strptr(file->elf, symbols_header.sh_link, symbol.st_name));
            }
        }
    }
    return names;
}

static bool skip_if_next(struct reader *reader, const uint8_t *expected, size_t size)
{
    if (reader->left < size || memcmp(reader->next, expected, size) != 0)
        return false;

    reader_skip(reader, size);
    return true;
}

/* The slot that a stub jumps through, or 0. The order of the stubs differs between linkers. */
static uint64_t stub_slot(struct bytes stub, uint64_t address)
{
    static const uint8_t end_branch[] = {0xf3, 0x0f, 0x1e, 0xfa};
    static const uint8_t bound_prefix[] = {0xf2};
    static const uint8_t jump_through_slot[] = {0xff, 0x25};
    struct reader reader = reader_of(stub);

    skip_if_next(&reader, end_branch, sizeof end_branch);
    skip_if_next(&reader, bound_prefix, sizeof bound_prefix);
    if (!skip_if_next(&reader, jump_through_slot, sizeof jump_through_slot))
        return 0;

    int32_t distance = (int32_t)reader_u32(&reader);
    return reader.failed ? 0 : address + (stub.size - reader.left) + distance;
}

static bool is_plt_section(Elf *elf, const GElf_Shdr *header)
{
    size_t section_names = 0;

    elf_getshdrstrndx(elf, &section_names);
    const char *name = elf_strptr(elf, section_names, header->sh_name);
    return name && g_str_has_prefix(name, ".plt");
}

struct symbol_table *elf_symbols_read_plt(const struct elf_file *file)
{
    g_autoptr(GHashTable) slot_names = NULL;
    struct symbol_table *table = symbol_table_new(0);
    GString *strings = g_string_new(NULL);

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;

        if (!gelf_getshdr(section, &header) || !is_plt_section(file->elf, &header))
            continue;
        if (!slot_names)
            slot_names = read_slot_names(file);

        struct bytes stubs = section_bytes(section);
        uint64_t size = header.sh_entsize ? header.sh_entsize : PLT_ENTRY_SIZE;

        for (uint64_t offset = 0; offset < stubs.size; offset += size) {
            struct symbol_definition definition = {
                .address = header.sh_addr + offset, .size = size, .name = strings->len};
            uint64_t slot = stub_slot(bytes_slice(stubs, offset, size), definition.address);
            const char *name = g_hash_table_lookup(slot_names, GSIZE_TO_POINTER(slot));

            if (name) {
                g_string_append(strings, name);
                g_string_append_len(strings, "@plt", sizeof "@plt");
                symbol_table_add(table, &definition);
            }
        }
    }

    g_autoptr(GBytes) names = g_string_free_to_bytes(strings);
    symbol_table_sort(table, names);
    return table;
}
