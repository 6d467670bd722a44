#include "symbols/demangle.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdbool.h>
#include <string.h>

/* A mangled name can refer to its own parts, so a few hundred bytes can stand for gigabytes. */
#define MAX_READABLE_SIZE 65536

struct printer {
    GString *text;
    jmp_buf too_long;
};

/* libiberty has no way to stop. Its callback interface works on the stack, so a jump is safe. */
static void print_piece(const char *piece, size_t size, void *context)
{
    struct printer *printer = context;

    if (printer->text->len + size > MAX_READABLE_SIZE)
        longjmp(printer->too_long, 1);
    g_string_append_len(printer->text, piece, (gssize)size);
}

static bool print_readable(const char *name, struct printer *printer)
{
    if (setjmp(printer->too_long))
        return false;

    /* Rust's older names are valid C++ too. */
    if (rust_demangle_callback(name, DMGL_AUTO, print_piece, printer))
        return true;

    g_string_truncate(printer->text, 0);
    return cplus_demangle_v3_callback(name, DMGL_AUTO, print_piece, printer);
}

/* NULL if the name is not mangled, or is too long to read. Use g_free. */
static char *demangle_whole(const char *name)
{
    struct printer printer = {.text = g_string_new(NULL)};
    bool is_printed = print_readable(name, &printer);

    return g_string_free(printer.text, !is_printed);
}

/* Only known suffixes go, because some languages, such as Go, have dots in their names. */
static void cut_clone_suffix(char *name)
{
    static const char *const suffixes[] = {".cold",      ".constprop.", ".isra.",     ".llvm.",
                                           ".lto_priv.", ".part.",      ".localalias"};

    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        char *suffix = strstr(name, suffixes[i]);

        if (suffix && suffix != name && !g_ascii_isalpha(suffix[strlen(suffixes[i])]))
            *suffix = '\0';
    }
}

/*
 * libiberty gives up on very long names and on newer parts of C++, such as constraints. Those lie
 * in template arguments, so the name up to the first of them still reads, and says enough.
 */
static char *demangle_up_to_template(const char *name)
{
    if (!g_str_has_prefix(name, "_Z"))
        return NULL;

    /* Each further Z opens a name that is local to a function, such as a lambda's. */
    const char *nested = name + strlen("_Z") + strspn(name + strlen("_Z"), "Z");
    if (*nested != 'N')
        return NULL;

    const char *end = nested + 1;

    end += *end == 'K' ? 1 : 0;
    end += g_str_has_prefix(end, "St") ? 2 : 0;
    while (g_ascii_isdigit(*end)) {
        char *identifier = NULL;
        guint64 length = g_ascii_strtoull(end, &identifier, 10);

        end = identifier + strnlen(identifier, length);
    }

    g_autofree char *start = g_strdup_printf("_Z%.*sE", (int)(end - nested), nested);
    g_autofree char *readable = demangle_whole(start);

    return readable ? g_strconcat(readable, "<…>", NULL) : NULL;
}

char *demangle(const char *symbol_name)
{
    /* What follows '@' is a symbol version, which is noise, or the mark of a PLT entry. */
    size_t length = strcspn(symbol_name, "@");
    bool is_plt_entry = g_str_has_suffix(symbol_name, "@plt");
    g_autofree char *bare = g_strndup(symbol_name, length ? length : strlen(symbol_name));

    g_autofree char *readable = demangle_whole(bare);
    g_autofree char *partial = readable ? NULL : demangle_up_to_template(bare);

    cut_clone_suffix(bare);

    const char *best = readable ? readable : partial ? partial : bare;
    return g_strconcat(best, is_plt_entry ? "@plt" : "", NULL);
}
