/*
 * A line is "ADDRESS TYPE NAME", with "\t[MODULE]" after it for loaded code. The kernel's own
 * symbols come first, in order of address, and the others follow in no order. There are no sizes.
 *
 * Each batch of the kernel's own symbols becomes a table, so names stay put as more are read.
 */
#include "symbols/kallsyms.h"

#include "symbols/symbol_table.h"

#include <elf.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>

#define BATCH_SIZE 2048
#define NOTE_ALIGNMENT 4

/*
 * The end of a module is not listed. A symbol with no other within this distance is taken for the
 * last of its module, and is trusted only to the end of its page.
 */
#define MAX_LOADED_FUNCTION_SIZE (64 * 1024)
#define KERNEL_PAGE_SIZE 4096

struct line {
    uint64_t address;
    char type;
    const char *name;
    bool is_loaded;
};

struct batch {
    uint64_t end;
    struct symbol_table *table;
};

struct kallsyms {
    GThread *reader; /* while it runs, it owns all but `closing` */
    atomic_bool closing;

    FILE *file;
    char buffer[BUFSIZ]; /* by default, files in /proc get a much smaller one */
    char *text;          /* of `line` */
    size_t text_capacity;
    struct line line; /* the next one to be used */
    bool at_end;

    GArray *batches;     /* of struct batch */
    GHashTable *anchors; /* from name to address */
    struct symbol_table *loaded;
};

/* What recorders use to tell where the kernel was. */
static const char *const anchor_names[] = {"_text", "_stext", NULL};

/* These mark the end of code, and name nothing. */
static const char *const end_names[] = {"_etext", "_einittext", NULL};

static bool parse_line(char *text, struct line *line)
{
    uint64_t address = 0;

    for (int digit; (digit = g_ascii_xdigit_value(*text)) >= 0; text++)
        address = address << 4 | (unsigned)digit;
    if (text[0] != ' ' || !text[1] || text[2] != ' ')
        return false;

    char *name = text + 3;
    char *name_end = name + strcspn(name, "\t\n");

    *line = (struct line){address, text[1], name, *name_end == '\t'};
    *name_end = '\0';
    return true;
}

static void advance(struct kallsyms *kallsyms)
{
    do {
        kallsyms->at_end = getline(&kallsyms->text, &kallsyms->text_capacity, kallsyms->file) < 0;
    } while (!kallsyms->at_end && !parse_line(kallsyms->text, &kallsyms->line));
}

static bool is_function(const struct line *line)
{
    char type = g_ascii_tolower(line->type);

    return (type == 't' || type == 'w') &&
           !(line->name[0] == '_' && g_strv_contains(end_names, line->name));
}

/* What is not a function goes in without a size, so that it ends the function before it. */
static void add_line(struct symbol_table *table, GString *names, const struct line *line)
{
    struct symbol_definition definition = {
        .address = line->address,
        .size = UINT64_MAX,
        .name = names->len,
        .binding = g_ascii_isupper(line->type) ? SYMBOL_GLOBAL : SYMBOL_LOCAL,
        .open_ended = true,
    };

    if (is_function(line))
        g_string_append_len(names, line->name, (gssize)strlen(line->name) + 1);
    else
        definition.size = 0;
    symbol_table_add(table, &definition);
}

static void finish_table(struct symbol_table *table, GString *names)
{
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(names);

    symbol_table_sort(table, bytes);
}

static bool has_own_symbol_next(const struct kallsyms *kallsyms)
{
    return !kallsyms->at_end && !kallsyms->line.is_loaded;
}

static bool read_batch(struct kallsyms *kallsyms)
{
    if (!has_own_symbol_next(kallsyms))
        return false;

    const struct line *line = &kallsyms->line;
    struct batch batch = {.table = symbol_table_new(BATCH_SIZE)};
    GString *names = g_string_new(NULL);

    /* Aliases stay in one batch. */
    for (size_t count = 0;
         has_own_symbol_next(kallsyms) && (count < BATCH_SIZE || line->address == batch.end);
         count++) {
        if (line->name[0] == '_' && g_strv_contains(anchor_names, line->name)) {
            g_hash_table_insert(kallsyms->anchors, g_strdup(line->name),
                                GSIZE_TO_POINTER(line->address));
        }
        add_line(batch.table, names, line);
        batch.end = line->address;
        advance(kallsyms);
    }

    if (has_own_symbol_next(kallsyms))
        batch.end = line->address;
    symbol_table_add(batch.table, &(struct symbol_definition){batch.end, .open_ended = true});
    finish_table(batch.table, names);
    g_array_append_val(kallsyms->batches, batch);
    return true;
}

struct kallsyms *kallsyms_open(const char *path, GError **error)
{
    FILE *file = fopen(path, "re");

    if (!file) {
        fail(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }

    struct kallsyms *kallsyms = g_new0(struct kallsyms, 1);
    kallsyms->file = file;
    setvbuf(file, kallsyms->buffer, _IOFBF, sizeof kallsyms->buffer);
    kallsyms->batches = g_array_new(false, false, sizeof(struct batch));
    kallsyms->anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    /* Some kernels start with per-CPU variables, the first of which really is at 0. */
    do {
        advance(kallsyms);
    } while (!kallsyms->at_end && !is_function(&kallsyms->line));

    if (kallsyms->at_end || !kallsyms->line.address) {
        fail(error,
             "%s hides its addresses from this user. Run the report as root, or set "
             "kernel.kptr_restrict to 0 and kernel.perf_event_paranoid to 1",
             path);
        kallsyms_close(kallsyms);
        return NULL;
    }
    return kallsyms;
}

static void *read_batches(void *pointer)
{
    struct kallsyms *kallsyms = pointer;

    while (!kallsyms->closing && read_batch(kallsyms))
        continue;
    return NULL;
}

void kallsyms_read_ahead(struct kallsyms *kallsyms)
{
    /* Without a thread, lookups do the reading. */
    if (!kallsyms->reader)
        kallsyms->reader = g_thread_try_new("kallsyms", read_batches, kallsyms, NULL);
}

static void wait_for_reader(struct kallsyms *kallsyms)
{
    g_clear_pointer(&kallsyms->reader, g_thread_join);
}

void kallsyms_close(struct kallsyms *kallsyms)
{
    if (!kallsyms)
        return;

    kallsyms->closing = true;
    wait_for_reader(kallsyms);

    for (size_t i = 0; i < kallsyms->batches->len; i++)
        symbol_table_free(g_array_index(kallsyms->batches, struct batch, i).table);
    g_array_unref(kallsyms->batches);
    g_hash_table_unref(kallsyms->anchors);
    symbol_table_free(kallsyms->loaded);
    free(kallsyms->text);
    fclose(kallsyms->file);
    g_free(kallsyms);
}

uint64_t kallsyms_address_of(struct kallsyms *kallsyms, const char *name)
{
    wait_for_reader(kallsyms);
    while (!g_hash_table_contains(kallsyms->anchors, name) && read_batch(kallsyms))
        continue;
    return GPOINTER_TO_SIZE(g_hash_table_lookup(kallsyms->anchors, name));
}

bool kallsyms_find(struct kallsyms *kallsyms, uint64_t address, struct symbol *symbol)
{
    wait_for_reader(kallsyms);
    for (size_t i = 0; i < kallsyms->batches->len || read_batch(kallsyms); i++) {
        const struct batch *batch = &g_array_index(kallsyms->batches, struct batch, i);

        if (address < batch->end)
            return symbol_table_find(batch->table, address, symbol);
    }
    return false;
}

static struct symbol_table *read_loaded(struct kallsyms *kallsyms)
{
    struct symbol_table *table = symbol_table_new(0);
    GString *names = g_string_new(NULL);

    read_batches(kallsyms);
    for (; !kallsyms->at_end; advance(kallsyms))
        add_line(table, names, &kallsyms->line);

    finish_table(table, names);
    return table;
}

bool kallsyms_find_loaded(struct kallsyms *kallsyms, uint64_t address, struct symbol *symbol)
{
    wait_for_reader(kallsyms);
    if (!kallsyms->loaded)
        kallsyms->loaded = read_loaded(kallsyms);
    if (!symbol_table_find(kallsyms->loaded, address, symbol))
        return false;

    if (symbol->size > MAX_LOADED_FUNCTION_SIZE)
        symbol->size = KERNEL_PAGE_SIZE - symbol->address % KERNEL_PAGE_SIZE;
    return address - symbol->address < symbol->size;
}

static struct bytes read_note_field(struct reader *reader, uint32_t size)
{
    struct bytes field = reader_bytes(reader, size);

    reader_skip(reader, -size % NOTE_ALIGNMENT);
    return field;
}

struct build_id kernel_build_id(const char *notes_path)
{
    struct build_id id = {0};
    g_autofree char *notes = NULL;
    size_t size = 0;

    if (!g_file_get_contents(notes_path, &notes, &size, NULL))
        return id;

    struct reader reader = reader_of((struct bytes){(const uint8_t *)notes, size});
    Elf64_Nhdr header;

    while (!id.size && reader_copy(&reader, &header, sizeof header)) {
        struct bytes owner = read_note_field(&reader, header.n_namesz);
        struct bytes value = read_note_field(&reader, header.n_descsz);

        if (header.n_type == NT_GNU_BUILD_ID && value.size && owner.size == sizeof ELF_NOTE_GNU &&
            memcmp(owner.data, ELF_NOTE_GNU, owner.size) == 0) {
            id.size = MIN(value.size, BUILD_ID_MAX_SIZE);
            memcpy(id.bytes, value.data, id.size);
        }
    }
    return id;
}
