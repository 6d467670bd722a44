#include "output/format.h"

static const struct format formats[] = {
    {"text", ".txt", .write = write_text},
    {"json", ".json", .write = write_json},
    {"cpuprofile", ".cpuprofile", .write = write_cpuprofile, .holds_one_thread = true},
    {"folded", ".folded", .write = write_folded},
    {"pprof", ".pb.gz", .write = write_pprof, .is_binary = true},
    {"pprof", ".pprof", .write = write_pprof, .is_binary = true},
    {"callgrind", ".callgrind", .write = write_callgrind},
    {"html", ".html", .write = write_html, .shows_source = true},
};

const struct format *format_choose(const char *name, const char *path, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);

    /* Only a format with a file for each thread has a use for a folder. */
    if (!name && path && g_str_has_suffix(path, "/"))
        name = "cpuprofile";

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        const struct format *format = &formats[i];

        if (name ? strcmp(name, format->name) == 0
                 : path && g_str_has_suffix(path, format->extension))
            return format;
        if (i == 0 || format->write != formats[i - 1].write)
            g_string_append_printf(names, "%s%s", i ? ", " : "", format->name);
    }

    if (!name)
        return &formats[0];

    fail(error, "there is no format '%s'; choose one of %s", name, names->str);
    return NULL;
}
