#include "sources/source_store.h"

#include "sources/script_text.h"
#include "sources/url.h"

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
