#include "symbols/demangle.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

char *demangle(const char *symbol_name)
{
    /* What follows '@' is a symbol version, which is noise, or the mark of a PLT entry. */
    size_t length = strcspn(symbol_name, "@");
    bool is_plt_entry = g_str_has_suffix(symbol_name, "@plt");
    g_autofree char *bare = g_strndup(symbol_name, length ? length : strlen(symbol_name));

    char *readable = cplus_demangle(bare, DMGL_AUTO);
    char *name = g_strconcat(readable ? readable : bare, is_plt_entry ? "@plt" : "", NULL);

    free(readable);
    return name;
}
