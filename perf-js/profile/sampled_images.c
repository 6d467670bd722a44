#include "profile/sampled_images.h"

#include "base/hash.h"
#include "base/text.h"

struct sampled_image {
    const struct image *image;
    unsigned sightings;
};

struct sampled_images {
    GPtrArray *in_order; /* as they were first sampled */
    GHashTable *by_image;
};

struct sampled_images *sampled_images_new(void)
{
    struct sampled_images *images = g_new(struct sampled_images, 1);

    images->in_order = g_ptr_array_new_with_free_func(g_free);
    images->by_image = number_table_new(NULL);
    return images;
}

void sampled_images_free(struct sampled_images *images)
{
    g_hash_table_unref(images->by_image);
    g_ptr_array_unref(images->in_order);
    g_free(images);
}

void sampled_images_note(struct sampled_images *images, const struct image *image,
                         struct thread *thread, unsigned sightings)
{
    struct sampled_image *sampled = g_hash_table_lookup(images->by_image, image);

    if (!sampled) {
        sampled = g_memdup2(&(struct sampled_image){.image = image}, sizeof *sampled);
        g_ptr_array_add(images->in_order, sampled);
        g_hash_table_insert(images->by_image, (gpointer)image, sampled);
    }

    sampled->sightings |= sightings;
    if (thread->context_index < 0 && image_runtime(image))
        thread->context_index = image_isolate_index(image, thread->tid);
}

/* An engine runs a little before the agent attaches, so this can only be told at the end. */
static void warn_of_missing_names(const struct sampled_image *sampled, struct warnings *warnings)
{
    const struct image *image = sampled->image;
    const char *foreign = image_foreign_path(image);

    if (address_map_met_ambiguity(image_addresses(image)))
        warnings_add(warnings,
                     "%s names some addresses twice, and its times cannot be related to the "
                     "recording's, so those are reported as unknown. Preload libperfjs.so, or "
                     "record a jitdump with -k mono",
                     foreign);
    if (image_log_id(image) || !(sampled->sightings & SIGHTED_ENGINE))
        return;

    warnings_add(warnings,
                 "process %u ran JavaScript without the agent, so %s. Start it with LD_PRELOAD "
                 "set to the full path of libperfjs.so, or with perf-js record",
                 image_pid(image),
                 sampled->sightings & SIGHTED_FUNCTION ? "it has no bytecodes or inlined functions"
                                                       : "its functions have no names");
}

void sampled_images_describe(const struct sampled_images *images, struct profile *profile)
{
    bool lacks_deopts = false;

    for (guint i = 0; i < images->in_order->len; i++) {
        const struct sampled_image *sampled = g_ptr_array_index(images->in_order, i);
        const struct runtime *runtime = image_runtime(sampled->image);

        warn_of_missing_names(sampled, profile->warnings);
        lacks_deopts |= runtime && runtime->lacks_deopts;

        if (runtime && *runtime->name && !profile->engine) {
            g_autofree char *engine = g_strdup_printf("%s %s", runtime->name, runtime->version);

            profile->engine = string_intern(g_strchomp(engine));
        }
    }

    profile->has_deopts = profile->engine && !lacks_deopts;
}
