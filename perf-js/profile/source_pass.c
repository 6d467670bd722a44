#include "profile/source_pass.h"

#include "sources/source_store.h"
#include "sources/url.h"

void profile_apply_sources(struct profile *profile, const struct load_options *options)
{
    g_autofree char *folder = g_strconcat(options->path, ".jit", NULL);
    struct source_store *store =
        source_store_new(folder, options->keeps_sources, profile->warnings);

    for (guint i = 0; i < profile->functions->len; i++) {
        struct function *function = g_ptr_array_index(profile->functions, i);

        if (!function->origin || function->is_runtime ||
            !(options->wants_details || options->keeps_sources))
            continue;

        GBytes *text = source_store_generated(store, function->origin->script, function->url);

        function->source = bytes_of_gbytes(text);
        g_ptr_array_add(profile->texts, text);
    }

    source_store_free(store);
}
