#include "symbols/module.h"

#include "symbols/elf_symbols.h"
#include "symbols/kallsyms.h"
#include "symbols/kernel_notes.h"

#define KERNEL_NAME "[kernel]"

/* Each part is loaded when first needed. Its flag says that this was tried. */
struct module {
    struct module_set *set;
    struct module_identity identity;
    char *path;
    char *name;

    bool opened;
    struct elf_file *file;

    bool symbols_loaded;
    struct elf_file *debug_file;
    struct symbol_table *symbols;
    struct symbol_table *plt_symbols;

    bool cfi_loaded;
    Dwarf_CFI *cfi;

    /* The kernel only. */
    char *anchor;
    uint64_t anchor_address;
    struct kallsyms *kallsyms;
    uint64_t slide; /* from a recorded address to today's */
};

struct module_set {
    GHashTable *modules; /* from a text form of the identity to struct module */
    struct warnings *warnings;
    int64_t recording_time;
};

static void module_free(void *pointer)
{
    struct module *module = pointer;

    if (module->cfi)
        dwarf_cfi_end(module->cfi);
    symbol_table_free(module->symbols);
    symbol_table_free(module->plt_symbols);
    elf_file_close(module->debug_file);
    elf_file_close(module->file);
    kallsyms_close(module->kallsyms);
    g_free(module->anchor);
    g_free(module->name);
    g_free(module->path);
    g_free(module);
}

struct module_set *module_set_new(struct warnings *warnings)
{
    struct module_set *set = g_new(struct module_set, 1);

    set->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, module_free);
    set->warnings = warnings;
    set->recording_time = INT64_MAX;
    return set;
}

void module_set_recording_time(struct module_set *set, int64_t time)
{
    set->recording_time = time;
}

void module_set_free(struct module_set *set)
{
    if (!set)
        return;

    g_hash_table_unref(set->modules);
    g_free(set);
}

static char *build_id_text(const struct build_id *id, size_t size)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < MIN(size, BUILD_ID_MAX_SIZE); i++)
        g_string_append_printf(text, "%02x", id->bytes[i]);
    return g_string_free(text, false);
}

static bool build_ids_equal(const struct build_id *a, const struct build_id *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

/* `kind` keeps the kernel apart from a binary of the same name. */
static struct module *intern_module(struct module_set *set, const char *kind,
                                    const struct module_identity *identity)
{
    g_autofree char *id = build_id_text(&identity->build_id, BUILD_ID_MAX_SIZE);
    bool by_inode = !identity->build_id.size;
    g_autofree char *key = g_strdup_printf(
        "%s %s %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %s", kind, id,
        by_inode ? identity->inode : 0, by_inode ? identity->inode_generation : 0, identity->path);
    struct module *module = g_hash_table_lookup(set->modules, key);

    if (module)
        return module;

    module = g_new0(struct module, 1);
    module->set = set;
    module->path = g_strdup(identity->path);
    if (g_str_has_suffix(module->path, DELETED_SUFFIX))
        module->path[strlen(module->path) - strlen(DELETED_SUFFIX)] = '\0';
    module->name = g_path_get_basename(module->path);
    module->identity = *identity;
    module->identity.path = module->path;

    g_hash_table_insert(set->modules, g_steal_pointer(&key), module);
    return module;
}

struct module *module_set_binary(struct module_set *set, const struct module_identity *identity)
{
    return intern_module(set, "binary", identity);
}

struct module *module_set_kernel(struct module_set *set, const struct build_id *build_id,
                                 const char *anchor, uint64_t anchor_address)
{
    struct module_identity identity = {.path = KERNEL_NAME};

    if (build_id)
        identity.build_id = *build_id;

    g_autofree char *kind = g_strdup_printf("kernel %" G_GUINT64_FORMAT, anchor_address);
    struct module *module = intern_module(set, kind, &identity);

    if (!module->anchor) {
        module->anchor = g_strdup(anchor ? anchor : "");
        module->anchor_address = anchor_address;
    }
    return module;
}

const char *module_name(const struct module *module)
{
    return module->name;
}

static bool is_kernel(const struct module *module)
{
    return module->anchor != NULL;
}

static bool is_vdso(const struct module *module)
{
    return strcmp(module->path, VDSO_PATH) == 0;
}

static bool check_identity(const struct module *module, const struct elf_file *file, GError **error)
{
    const struct module_identity *identity = &module->identity;

    if (identity->build_id.size) {
        return build_ids_equal(&identity->build_id, &file->build_id) ||
               fail(error, "it has changed since the recording (its build id differs)");
    }
    if (is_vdso(module))
        return fail(error, "the recording has no build id to recognise it by");

    if (identity->inode && !elf_file_has_inode(file, identity->inode, identity->inode_generation))
        return fail(error, "it has been replaced since the recording (its inode differs)");

    /* Writing over a file, as cp does, keeps its inode. */
    return file->change_time <= module->set->recording_time ||
           fail(error, "it has changed since the recording, which has no build id for it. Record "
                       "with --buildid-mmap");
}

/* Gives `file` back if it is the recorded binary, and closes it otherwise. */
static struct elf_file *keep_if_recorded(const struct module *module, struct elf_file *file,
                                         GError **error)
{
    if (file && !check_identity(module, file, error))
        g_clear_pointer(&file, elf_file_close);
    return file;
}

/* `perf record` keeps the binaries that had samples, by build id. */
static struct elf_file *open_from_perf_cache(const struct module *module)
{
    const struct build_id *id = &module->identity.build_id;

    if (!id->size)
        return NULL;

    g_autofree char *text = build_id_text(id, id->size);
    g_autofree char *path = g_strdup_printf("%s/.debug/.build-id/%.2s/%s/%s", g_get_home_dir(),
                                            text, text + 2, is_vdso(module) ? "vdso" : "elf");

    return keep_if_recorded(module, elf_file_open(path, NULL), NULL);
}

/* The recorded binary, or NULL. */
static struct elf_file *module_file(struct module *module)
{
    if (module->opened || is_kernel(module))
        return module->file;
    module->opened = true;

    /* Names such as "[vsyscall]" and "//anon" are not files. */
    if (!is_vdso(module) && (module->path[0] == '[' || g_str_has_prefix(module->path, "//")))
        return NULL;

    g_autoptr(GError) error = NULL;
    struct elf_file *file =
        is_vdso(module) ? elf_file_open_vdso(&error) : elf_file_open(module->path, &error);

    module->file = keep_if_recorded(module, file, &error);
    if (!module->file)
        module->file = open_from_perf_cache(module);
    if (!module->file) {
        warnings_add(module->set->warnings, "no symbols for %s: %s", module->path, error->message);
    }
    return module->file;
}

static void load_binary_symbols(struct module *module)
{
    const struct elf_file *file = module_file(module);

    if (!file)
        return;

    module->symbols = elf_symbols_read(file, SHT_SYMTAB);
    if (!module->symbols && (module->debug_file = elf_file_open_debug(file)))
        module->symbols = elf_symbols_read(module->debug_file, SHT_SYMTAB);
    if (!module->symbols)
        module->symbols = elf_symbols_read(file, SHT_DYNSYM);
}

static bool load_kernel_symbols(struct module *module, GError **error)
{
    const struct build_id *recorded = &module->identity.build_id;
    struct build_id running = kernel_build_id(KERNEL_NOTES_PATH);
    bool has_ids = recorded->size && running.size;

    if (has_ids && !build_ids_equal(recorded, &running))
        return fail(error, "the recording was made under another kernel than the running one");
    if (!module->anchor_address)
        return fail(error, "its address was hidden from the recorder. Record as root, or set "
                           "kernel.kptr_restrict to 0");

    struct kallsyms *kallsyms = kallsyms_open(KALLSYMS_PATH, error);
    if (!kallsyms)
        return false;

    uint64_t anchor_address = kallsyms_address_of(kallsyms, module->anchor);
    if (!anchor_address || (!has_ids && anchor_address != module->anchor_address)) {
        kallsyms_close(kallsyms);
        return fail(error, "the recording was made under another kernel, or before a reboot");
    }

    module->kallsyms = kallsyms;
    module->slide = anchor_address - module->anchor_address;
    return true;
}

static bool find_kernel_symbol(struct module *module, uint64_t address, struct symbol *symbol)
{
    if (!module->kallsyms)
        return false;

    if (kallsyms_find(module->kallsyms, address + module->slide, symbol)) {
        symbol->address -= module->slide;
        return true;
    }

    /* A slide means a reboot, after which loaded code is somewhere else. */
    return !module->slide && kallsyms_find_loaded(module->kallsyms, address, symbol);
}

static bool find_binary_symbol(struct module *module, uint64_t address, struct symbol *symbol)
{
    if (symbol_table_find(module->symbols, address, symbol))
        return true;

    if (module->file && !module->plt_symbols)
        module->plt_symbols = elf_symbols_read_plt(module->file);
    return symbol_table_find(module->plt_symbols, address, symbol);
}

uint64_t module_address(struct module *module, uint64_t file_offset)
{
    const struct elf_file *file = module_file(module);

    return file ? elf_file_address(file, file_offset) : file_offset;
}

static void load_symbols(struct module *module)
{
    g_autoptr(GError) error = NULL;

    if (module->symbols_loaded)
        return;
    module->symbols_loaded = true;

    if (!is_kernel(module))
        load_binary_symbols(module);
    else if (!load_kernel_symbols(module, &error))
        warnings_add(module->set->warnings, "no symbols for the kernel: %s", error->message);
}

void module_read_ahead(struct module *module)
{
    if (!is_kernel(module) || module->symbols_loaded)
        return;

    load_symbols(module);
    if (module->kallsyms)
        kallsyms_read_ahead(module->kallsyms);
}

bool module_symbol(struct module *module, uint64_t address, struct symbol *symbol)
{
    load_symbols(module);
    return is_kernel(module) ? find_kernel_symbol(module, address, symbol)
                             : find_binary_symbol(module, address, symbol);
}

struct bytes module_code(struct module *module, const struct symbol *symbol)
{
    const struct elf_file *file = module_file(module);

    return file ? elf_file_bytes(file, symbol->address, symbol->size) : (struct bytes){0};
}

Dwarf_CFI *module_cfi(struct module *module)
{
    if (!module->cfi_loaded && module_file(module))
        module->cfi = dwarf_getcfi_elf(module->file->elf);
    module->cfi_loaded = true;
    return module->cfi;
}
