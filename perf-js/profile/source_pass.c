#include "profile/source_pass.h"

#include "base/hash.h"
#include "sources/mapped_script.h"
#include "sources/url.h"

/* What the profile has of one script. Scripts are done in turn, so one map is in memory at a time.
 */
struct script_group {
    const char *url;
    uint64_t script_key;
    const struct script *script; /* or NULL */
    GArray *functions;           /* their numbers */
    GArray *frames;
};

struct pass {
    struct profile *profile;
    const struct load_options *options;
    struct source_store *store;
    GHashTable *valid_texts; /* from a GBytes to its valid form in the profile, for one script */
};

static guint hash_group(gconstpointer key)
{
    const struct script_group *group = key;

    return hash_finish(hash_add(group->script_key, (uintptr_t)group->url));
}

/* Each thread and process has its own struct script for a file. */
static gboolean groups_are_equal(gconstpointer left_key, gconstpointer right_key)
{
    const struct script_group *left = left_key;
    const struct script_group *right = right_key;

    if (left->url != right->url || left->script_key != right->script_key)
        return false;
    if (!left->script || !right->script)
        return left->script == right->script;
    return left->script->line_offset == right->script->line_offset &&
           left->script->column_offset == right->script->column_offset;
}

static void free_group(gpointer data)
{
    struct script_group *group = data;

    g_array_unref(group->frames);
    g_array_unref(group->functions);
    g_free(group);
}

static GPtrArray *group_by_script(const struct profile *profile)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(free_group);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_group, groups_are_equal);
    g_autofree struct script_group **group_of =
        g_new0(struct script_group *, profile->functions->len);

    for (uint32_t i = 0; i < profile->functions->len; i++) {
        const struct function *function = profile_function(profile, i);
        const struct script *script = function->origin ? function->origin->script : NULL;

        /* Without a script the text comes from the url alone, and keys may differ by function. */
        struct script_group wanted = {
            .url = function->url,
            .script_key = script ? function->script_key : 0,
            .script = script,
        };

        if (function->kind != FUNCTION_JS || function->is_runtime)
            continue;

        group_of[i] = g_hash_table_lookup(known, &wanted);
        if (!group_of[i]) {
            wanted.functions = g_array_new(FALSE, FALSE, sizeof(uint32_t));
            wanted.frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
            group_of[i] = g_memdup2(&wanted, sizeof wanted);
            g_hash_table_add(known, group_of[i]);
            g_ptr_array_add(groups, group_of[i]);
        }
        g_array_append_val(group_of[i]->functions, i);
    }

    for (uint32_t i = 0; i < profile->frames->len; i++) {
        struct script_group *group = group_of[profile_frame(profile, i)->function];

        if (group)
            g_array_append_val(group->frames, i);
    }

    return groups;
}

static GBytes *make_valid(GBytes *text)
{
    struct bytes bytes = bytes_of_gbytes(text);

    if (!bytes.size || g_utf8_validate_len((const char *)bytes.data, bytes.size, NULL))
        return g_bytes_ref(text);

    char *valid = g_utf8_make_valid((const char *)bytes.data, (gssize)bytes.size);
    return g_bytes_new_take(valid, strlen(valid));
}

static struct bytes add_text(struct pass *pass, GBytes *text)
{
    GBytes *valid = g_hash_table_lookup(pass->valid_texts, text);

    if (!valid) {
        valid = make_valid(text);
        g_ptr_array_add(pass->profile->texts, valid);
        g_hash_table_insert(pass->valid_texts, text, valid);
    }
    return bytes_of_gbytes(valid);
}

static void map_function(struct pass *pass, struct mapped_script *mapped, struct function *function)
{
    struct original_position original = mapped_script_find(mapped, function->position);

    /* Asking for the text is what keeps it. */
    GBytes *text = mapped_script_text(mapped, original);

    if (text && pass->options->wants_details)
        function->source = add_text(pass, text);
    if (!original.url)
        return;

    function->name = mapped_script_name(mapped, function->position, function->name);
    function->url = original.url;
    function->position = original.position;
}

static void map_frame(const struct pass *pass, struct mapped_script *mapped, struct frame *frame)
{
    struct original_position original = mapped_script_find(mapped, frame->position);

    if (original.url) {
        frame->url = original.url;
        frame->position = original.position;
    } else if (!frame->position.line) {
        frame->url = profile_function(pass->profile, frame->function)->url;
    }
}

static bool needs_texts(const struct load_options *options)
{
    return options->wants_details || options->keeps_sources;
}

static void map_group(struct pass *pass, const struct script_group *group)
{
    if (!needs_texts(pass->options) && source_store_rules_out_map(pass->store, group->url))
        return;

    struct profile *profile = pass->profile;
    struct mapped_script *mapped =
        mapped_script_new(pass->store, group->script, group->url, profile->warnings);

    if (!pass->options->ignores_source_maps)
        mapped_script_load_map(mapped);

    for (guint i = 0; i < group->functions->len; i++)
        map_function(pass, mapped,
                     profile->functions->pdata[g_array_index(group->functions, uint32_t, i)]);
    for (guint i = 0; i < group->frames->len; i++)
        map_frame(pass, mapped, profile->frames->pdata[g_array_index(group->frames, uint32_t, i)]);

    g_hash_table_remove_all(pass->valid_texts);
    mapped_script_free(mapped);
}

void profile_apply_sources(struct profile *profile, const struct load_options *options)
{
    if (options->ignores_source_maps && !needs_texts(options))
        return;

    g_autofree char *folder = g_strconcat(options->path, LOG_FOLDER_SUFFIX, NULL);
    g_autoptr(GPtrArray) groups = group_by_script(profile);
    g_autoptr(GHashTable) valid_texts = g_hash_table_new(NULL, NULL);
    struct pass pass = {
        .profile = profile,
        .options = options,
        .store = source_store_new(folder, options->keeps_sources, profile->warnings),
        .valid_texts = valid_texts,
    };

    for (guint i = 0; i < groups->len; i++)
        map_group(&pass, g_ptr_array_index(groups, i));

    source_store_free(pass.store);
}
