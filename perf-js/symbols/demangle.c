#include "symbols/demangle.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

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
    char *readable = cplus_demangle(start, DMGL_AUTO);
    char *result = readable ? g_strconcat(readable, "<…>", NULL) : NULL;

    free(readable);
    return result;
}

char *demangle(const char *symbol_name)
{
    /* What follows '@' is a symbol version, which is noise, or the mark of a PLT entry. */
    size_t length = strcspn(symbol_name, "@");
    bool is_plt_entry = g_str_has_suffix(symbol_name, "@plt");
    g_autofree char *bare = g_strndup(symbol_name, length ? length : strlen(symbol_name));

    char *readable = cplus_demangle(bare, DMGL_AUTO);
    g_autofree char *partial = readable ? NULL : demangle_up_to_template(bare);

    cut_clone_suffix(bare);

    const char *best = readable ? readable : partial ? partial : bare;
    char *name = g_strconcat(best, is_plt_entry ? "@plt" : "", NULL);

    free(readable);
    return name;
}
