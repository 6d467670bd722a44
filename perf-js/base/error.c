#include "base/error.h"

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    GError *created =
        g_error_new_valist(g_quark_from_static_string("perf-js"), 0, format, arguments);
    va_end(arguments);

    g_propagate_error(error, created);
    return false;
}

struct warnings *warnings_new(void)
{
    struct warnings *warnings = g_new(struct warnings, 1);

    warnings->messages = g_ptr_array_new_with_free_func(g_free);
    warnings->kinds = g_ptr_array_new();
    warnings->seen = g_hash_table_new(g_str_hash, g_str_equal);
    return warnings;
}

void warnings_free(struct warnings *warnings)
{
    if (!warnings)
        return;

    g_hash_table_unref(warnings->seen);
    g_ptr_array_unref(warnings->kinds);
    g_ptr_array_unref(warnings->messages);
    g_free(warnings);
}

static void take_message(struct warnings *warnings, const char *kind, char *message)
{
    if (g_hash_table_contains(warnings->seen, message)) {
        g_free(message);
        return;
    }

    g_hash_table_add(warnings->seen, message);
    g_ptr_array_add(warnings->messages, message);
    g_ptr_array_add(warnings->kinds, (gpointer)kind);
}

void warnings_add(struct warnings *warnings, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    take_message(warnings, format, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void warnings_add_all(struct warnings *warnings, const struct warnings *others)
{
    for (guint i = 0; i < others->messages->len; i++)
        take_message(warnings, g_ptr_array_index(others->kinds, i),
                     g_strdup(g_ptr_array_index(others->messages, i)));
}
