#include "sources/source_store.h"

#include "base/mapped_file.h"
#include "base/text.h"
#include "sources/directive.h"
#include "sources/script_text.h"
#include "sources/url.h"

/* A smaller file is always checked, for the warning that it is not what ran. */
#define LARGE_FILE_SIZE ((size_t)1 << 20)

struct source_store {
    struct kept_files *kept;
    struct warnings *warnings;
};

struct source_store *source_store_new(const char *recording_folder, bool keeps_sources,
                                      struct warnings *warnings)
{
    struct source_store *store = g_new(struct source_store, 1);

    store->kept = kept_files_open(recording_folder, keeps_sources, warnings);
    store->warnings = warnings;
    return store;
}

void source_store_free(struct source_store *store)
{
    kept_files_close(store->kept);
    g_free(store);
}

static bool lacks_map(const char *path, struct bytes text)
{
    struct bytes reference = script_directive(text, MAP_DIRECTIVE);

    if (!reference.size)
        return true;

    /* Elsewhere a missing map gets a warning, and that needs the text that ran. */
    return url_is_in_package(path) && !text_take_prefix(&reference, "data:") &&
           !g_file_test(url_resolve(path, text_intern(reference)), G_FILE_TEST_EXISTS);
}

bool source_store_rules_out_map(struct source_store *store, const char *url)
{
    g_autofree char *path = url_to_path(url);
    struct mapped_file file;

    if (kept_files_are_final(store->kept) || !path || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !mapped_file_open(&file, path, false, NULL))
        return false;

    bool has_none = file.bytes.size >= LARGE_FILE_SIZE && lacks_map(path, file.bytes);

    mapped_file_close(&file);
    return has_none;
}

GBytes *source_store_generated(struct source_store *store, const struct script *script,
                               const char *url)
{
    if (!script)
        return source_store_file(store, NULL, url);

    GBytes *text = script_text(script, store->kept, store->warnings);

    if (text)
        kept_files_write(store->kept, script, OWN_TEXT_URL, text);
    return text;
}

GBytes *source_store_file(struct source_store *store, const struct script *script, const char *url)
{
    GBytes *content = *url ? kept_files_read(store->kept, script, url) : NULL;

    if (content || kept_files_are_final(store->kept))
        return content;

    content = url_read_file(url);
    if (content)
        kept_files_write(store->kept, script, url, content);
    return content;
}
