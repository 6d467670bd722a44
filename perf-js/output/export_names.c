#include "output/export_names.h"

#include "base/hash.h"
#include "base/text.h"
#include "sources/url.h"

char *export_path(const char *url)
{
    g_autofree char *file = url_to_path(url);

    return text_printable(file ? file : url);
}

static char *name_with_place(const struct function *function)
{
    const char *slash = strrchr(function->url, '/');
    g_autoptr(GString) name = g_string_new(function_name(function));

    g_string_append_printf(name, " %s", slash ? slash + 1 : function->url);
    if (function->position.line)
        g_string_append_printf(name, ":%d:%d", function->position.line, function->position.column);
    return text_printable(name->str);
}

GPtrArray *export_names(const struct profile *profile)
{
    g_autoptr(GHashTable) seen = number_table_new(NULL);
    g_autoptr(GHashTable) shared = number_table_new(NULL);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < profile->functions->len; i++) {
        gpointer name = (gpointer)profile_function(profile, i)->name;

        if (!g_hash_table_add(seen, name))
            g_hash_table_add(shared, name);
    }

    for (guint i = 0; i < profile->functions->len; i++) {
        const struct function *function = profile_function(profile, i);
        bool needs_place = function->kind != FUNCTION_LABEL &&
                           (!*function->name || g_hash_table_contains(shared, function->name));

        g_ptr_array_add(names,
                        needs_place ? name_with_place(function) : text_printable(function->name));
    }

    return names;
}
