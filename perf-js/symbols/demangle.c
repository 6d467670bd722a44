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

char *demangle(const char *symbol_name)
{
    /* What follows '@' is a symbol version, which is noise, or the mark of a PLT entry. */
    size_t length = strcspn(symbol_name, "@");
    bool is_plt_entry = g_str_has_suffix(symbol_name, "@plt");
    g_autofree char *bare = g_strndup(symbol_name, length ? length : strlen(symbol_name));

    char *readable = cplus_demangle(bare, DMGL_AUTO);

    if (!readable)
        cut_clone_suffix(bare);

    char *name = g_strconcat(readable ? readable : bare, is_plt_entry ? "@plt" : "", NULL);

    free(readable);
    return name;
}
