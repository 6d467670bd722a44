#include "sources/kept_files.h"

#include "base/mapped_file.h"
#include "sources/script_units.h"
#include "sources/url.h"

#include <inttypes.h>
#include <sys/stat.h>

struct kept_files {
    char *folder; /* may be NULL */
    bool is_keeping;
    bool is_final;
    bool has_failed;
    GHashTable *written; /* paths */
    struct warnings *warnings;
};

static void write_file(struct kept_files *kept, const char *path, struct bytes content)
{
    g_autoptr(GError) error = NULL;

    if (kept->has_failed ||
        g_file_set_contents_full(path, content.size ? (const char *)content.data : "",
                                 (gssize)content.size,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                 S_IRUSR | S_IWUSR, &error))
        return;

    kept->has_failed = true;
    warnings_add(kept->warnings, "not all sources could be kept with the recording: %s",
                 error->message);
}

static char *final_mark_path(const struct kept_files *kept)
{
    return g_build_filename(kept->folder, KEPT_FILES_MARK, NULL);
}

struct kept_files *kept_files_open(const char *recording_folder, bool is_keeping,
                                   struct warnings *warnings)
{
    struct kept_files *kept = g_new(struct kept_files, 1);

    *kept = (struct kept_files){
        .folder = g_strdup(recording_folder),
        .is_keeping = is_keeping && recording_folder,
        .written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .warnings = warnings,
    };

    if (recording_folder && !is_keeping) {
        g_autofree char *mark = final_mark_path(kept);

        kept->is_final = g_file_test(mark, G_FILE_TEST_IS_REGULAR);
    }
    return kept;
}

void kept_files_close(struct kept_files *kept)
{
    if (kept->is_keeping && g_hash_table_size(kept->written)) {
        g_autofree char *mark = final_mark_path(kept);

        write_file(kept, mark, (struct bytes){0});
    }

    g_hash_table_unref(kept->written);
    g_free(kept->folder);
    g_free(kept);
}

bool kept_files_are_final(const struct kept_files *kept)
{
    return kept->is_final;
}

/* A script with a url is kept once, however many processes ran it. */
static char *kept_path(const struct kept_files *kept, const struct script *script, const char *url)
{
    g_autoptr(GString) key = g_string_new(url);

    if (script)
        g_string_append_printf(key, "\n%s\n%s\n%u %" PRIx64, script->name, script_url(script),
                               script_length(script), script->fingerprint);
    if (script && !*script_url(script))
        g_string_append_printf(key, " %" PRIx64 " %u %u", script->log_id, script->isolate,
                               script->engine_id);

    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->str, -1);

    return g_strconcat(kept->folder, "/" KEPT_FILE_PREFIX, digest, NULL);
}

static GBytes *read_spool(const struct kept_files *kept, const struct script *script)
{
    size_t unit_size = script->spool_unit_size;
    g_autofree char *path =
        g_strdup_printf("%s/" SPOOL_FOLDER "/" LOG_ID_FORMAT, kept->folder, script->log_id);
    struct mapped_file spool;

    if ((unit_size != sizeof(uint8_t) && unit_size != sizeof(uint16_t)) ||
        script->spool_offset % unit_size || !mapped_file_open(&spool, path, false, NULL))
        return NULL;

    struct bytes copy = bytes_slice(spool.bytes, script->spool_offset, script->length * unit_size);
    struct script_source source = {copy.data, script->length, unit_size};
    GBytes *text = copy.size == script->length * unit_size ? script_units_encode(source) : NULL;

    mapped_file_close(&spool);
    return text;
}

GBytes *kept_files_read(struct kept_files *kept, const struct script *script, const char *url)
{
    if (!kept->folder)
        return NULL;

    g_autofree char *path = kept_path(kept, script, url);

    /* While keeping, a file that is there already was left by another recording. */
    if (kept->is_keeping && (kept->has_failed || !g_hash_table_contains(kept->written, path)))
        return script && g_str_equal(url, OWN_TEXT_URL) ? read_spool(kept, script) : NULL;

    struct mapped_file file;

    if (!mapped_file_open(&file, path, false, NULL))
        return NULL;

    GBytes *content = g_bytes_new(file.bytes.data, file.bytes.size);

    mapped_file_close(&file);
    return content;
}

void kept_files_write(struct kept_files *kept, const struct script *script, const char *url,
                      GBytes *content)
{
    if (!kept->is_keeping)
        return;

    char *path = kept_path(kept, script, url);

    if (g_hash_table_add(kept->written, path))
        write_file(kept, path, bytes_of_gbytes(content));
}
