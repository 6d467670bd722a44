/*
 * A line is "ADDRESS TYPE NAME", with "\t[MODULE]" after it for loaded code. The kernel's own
 * symbols come first, in order of address, and the others follow in no order. There are no sizes.
 *
 * A recording needs a few hundred of the kernel's own, so they are searched for in the text itself.
 */
#include "symbols/kallsyms.h"

#include "base/hash.h"
#include "base/text.h"
#include "symbols/symbol_table.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

#define READ_SIZE 4096 /* the kernel gives no more at once */

/*
 * The end of a module is not listed. A symbol with no other within this distance is taken for the
 * last of its module, and is trusted only to the end of its page.
 */
#define MAX_LOADED_FUNCTION_SIZE (64 * 1024)
#define KERNEL_PAGE_SIZE 4096

/* These mark the end of code, and name nothing. */
#define END_OF_CODE "_etext"
#define END_OF_INIT_CODE "_einittext"

struct line {
    uint64_t address;
    char type; /* 0 if the line is malformed */
    struct bytes name;
    size_t end; /* where the next line starts */
};

struct kallsyms {
    GThread *reader; /* while it runs, it owns all but `closing` */
    atomic_bool closing;

    int fd;
    GString *text;
    size_t own_size; /* of the whole lines that are the kernel's own */
    bool has_all_own;
    bool has_all;

    GHashTable *tables; /* by where their lines start; they hold the names that were given out */
};

static struct line line_at(const struct kallsyms *kallsyms, size_t start)
{
    struct bytes rest = {(const uint8_t *)kallsyms->text->str + start, kallsyms->text->len - start};
    struct reader fields = reader_of(text_take_line(&rest));
    struct line line = {.end = kallsyms->text->len - rest.size};
    char next = 0;

    while (g_ascii_isxdigit(next = (char)reader_u8(&fields)))
        line.address = line.address << 4 | (unsigned)g_ascii_xdigit_value(next);

    char type = (char)reader_u8(&fields);
    if (next != ' ' || reader_u8(&fields) != ' ')
        return line;

    const uint8_t *tab = memchr(fields.next, '\t', fields.left);

    line.type = type;
    line.name = reader_bytes(&fields, tab ? (size_t)(tab - fields.next) : fields.left);
    return line;
}

/* Where the line that holds `offset` starts. */
static size_t line_start(const struct kallsyms *kallsyms, size_t offset)
{
    const char *end = memrchr(kallsyms->text->str, '\n', offset);

    return end ? (size_t)(end - kallsyms->text->str) + 1 : 0;
}

static bool is_named(const struct line *line, const char *name)
{
    return bytes_equal(line->name, bytes_of_string(name));
}

static bool is_function(const struct line *line)
{
    char type = g_ascii_tolower(line->type);

    return (type == 't' || type == 'w') && !is_named(line, END_OF_CODE) &&
           !is_named(line, END_OF_INIT_CODE);
}

static bool read_text(struct kallsyms *kallsyms)
{
    GString *text = kallsyms->text;
    size_t size = text->len;

    if (kallsyms->has_all)
        return false;

    g_string_set_size(text, size + READ_SIZE);
    ssize_t count = TEMP_FAILURE_RETRY(read(kallsyms->fd, text->str + size, READ_SIZE));
    g_string_set_size(text, size + (size_t)MAX(count, 0));
    kallsyms->has_all = count <= 0;
    return count > 0;
}

/* False if there was nothing more to read of the kernel's own symbols. */
static bool read_own(struct kallsyms *kallsyms)
{
    if (kallsyms->has_all_own)
        return false;

    const GString *text = kallsyms->text;
    size_t old_size = text->len;
    bool has_more = read_text(kallsyms);
    const char *tab = memchr(text->str + old_size, '\t', text->len - old_size);
    size_t end = tab ? (size_t)(tab - text->str) : text->len;

    kallsyms->has_all_own = !has_more || tab;
    kallsyms->own_size = has_more ? line_start(kallsyms, end) : end;
    return true;
}

/* Whether a whole line of the kernel's own starts there, once enough has been read. */
static bool reach_own_line(struct kallsyms *kallsyms, size_t start)
{
    while (start >= kallsyms->own_size && read_own(kallsyms))
        continue;
    return start < kallsyms->own_size;
}

/* Some kernels start with per-CPU variables, the first of which really is at 0. */
static uint64_t first_function_address(struct kallsyms *kallsyms)
{
    for (struct line line = {0}; reach_own_line(kallsyms, line.end);) {
        line = line_at(kallsyms, line.end);
        if (is_function(&line))
            return line.address;
    }
    return 0;
}

struct kallsyms *kallsyms_open(const char *path, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0) {
        fail(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }

    struct kallsyms *kallsyms = g_new0(struct kallsyms, 1);
    kallsyms->fd = fd;
    kallsyms->text = g_string_new(NULL);
    kallsyms->tables = number_table_new((GDestroyNotify)symbol_table_free);

    if (!first_function_address(kallsyms)) {
        fail(error,
             "%s hides its addresses from this user. Run the report as root, or set "
             "kernel.kptr_restrict to 0 and kernel.perf_event_paranoid to 1",
             path);
        kallsyms_close(kallsyms);
        return NULL;
    }
    return kallsyms;
}

/* On most kernels more than half of the list is data, which comes after the code. */
static void *read_to_end_of_code(void *pointer)
{
    static const char last_name[] = " " END_OF_CODE "\n";
    struct kallsyms *kallsyms = pointer;

    for (size_t seen = 0; !kallsyms->closing && read_own(kallsyms); seen = kallsyms->own_size) {
        if (memmem(kallsyms->text->str + seen, kallsyms->own_size - seen, last_name,
                   strlen(last_name)))
            break;
    }
    return NULL;
}

void kallsyms_read_ahead(struct kallsyms *kallsyms)
{
    /* Without a thread, lookups do the reading. */
    if (!kallsyms->reader)
        kallsyms->reader = g_thread_try_new("kallsyms", read_to_end_of_code, kallsyms, NULL);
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

    g_hash_table_unref(kallsyms->tables);
    g_string_free(kallsyms->text, TRUE);
    close(kallsyms->fd);
    g_free(kallsyms);
}

uint64_t kallsyms_address_of(struct kallsyms *kallsyms, const char *name)
{
    wait_for_reader(kallsyms);

    for (struct line line = {0}; reach_own_line(kallsyms, line.end);) {
        line = line_at(kallsyms, line.end);
        if (is_named(&line, name))
            return line.address;
    }
    return 0;
}

/* What is not a function goes in without a size, so that it ends the function before it. */
static struct symbol_table *table_of_lines(struct kallsyms *kallsyms, size_t start, size_t end)
{
    struct symbol_table *table = g_hash_table_lookup(kallsyms->tables, number_key(start));

    if (table)
        return table;

    GString *names = g_string_new(NULL);

    table = symbol_table_new(0);
    for (struct line line = {.end = start}; line.end < end;) {
        line = line_at(kallsyms, line.end);
        if (!line.type)
            continue;

        struct symbol_definition definition = {
            .address = line.address,
            .size = is_function(&line) ? UINT64_MAX : 0,
            .name = names->len,
            .binding = g_ascii_isupper(line.type) ? SYMBOL_GLOBAL : SYMBOL_LOCAL,
            .open_ended = true,
        };

        g_string_append_len(names, (const char *)line.name.data, (gssize)line.name.size);
        g_string_append_c(names, '\0');
        symbol_table_add(table, &definition);
    }

    g_autoptr(GBytes) bytes = g_string_free_to_bytes(names);

    symbol_table_sort(table, bytes);
    g_hash_table_insert(kallsyms->tables, number_key(start), table);
    return table;
}

/* Where the first of the kernel's own lines above `address` starts, or else where they end. */
static size_t find_line_above(const struct kallsyms *kallsyms, uint64_t address)
{
    size_t low = 0;
    size_t high = kallsyms->own_size;

    while (low < high) {
        size_t middle = line_start(kallsyms, low + (high - low) / 2);
        struct line line = line_at(kallsyms, middle);

        if (line.address <= address)
            low = line.end;
        else
            high = middle;
    }
    return low;
}

static uint64_t address_before(const struct kallsyms *kallsyms, size_t start)
{
    return start ? line_at(kallsyms, line_start(kallsyms, start - 1)).address : 0;
}

bool kallsyms_find(struct kallsyms *kallsyms, uint64_t address, struct symbol *symbol)
{
    wait_for_reader(kallsyms);
    while (address_before(kallsyms, kallsyms->own_size) <= address && read_own(kallsyms))
        continue;

    size_t above = find_line_above(kallsyms, address);
    if (!above || above == kallsyms->own_size)
        return false;

    /* The symbol's aliases, and the line that ends it. */
    size_t first = above;
    while (first && address_before(kallsyms, first) == address_before(kallsyms, above))
        first = line_start(kallsyms, first - 1);

    return symbol_table_find(table_of_lines(kallsyms, first, line_at(kallsyms, above).end), address,
                             symbol);
}

bool kallsyms_find_loaded(struct kallsyms *kallsyms, uint64_t address, struct symbol *symbol)
{
    wait_for_reader(kallsyms);
    while (read_own(kallsyms) || read_text(kallsyms))
        continue;

    const struct symbol_table *loaded =
        table_of_lines(kallsyms, kallsyms->own_size, kallsyms->text->len);

    if (!symbol_table_find(loaded, address, symbol))
        return false;

    if (symbol->size > MAX_LOADED_FUNCTION_SIZE)
        symbol->size = KERNEL_PAGE_SIZE - symbol->address % KERNEL_PAGE_SIZE;
    return address - symbol->address < symbol->size;
}
