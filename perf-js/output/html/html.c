/* One self-contained page: the files of page/, with the profile's digest as JSON. */
#include "base/hash.h"
#include "output/format.h"
#include "output/html/digest.h"
#include "output/json_parts.h"
#include "output/text_parts.h"
#include "profile/findings.h"

#define SHA256_SIZE 32
#define LONGEST_NAME 200 /* in characters; C++ templates reach thousands */

/* The Makefile tells the assembler where the files are. */
#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" file "\"\n.byte 0\n.popsection");        \
    extern const char(name)[] __attribute__((visibility("hidden")))

EMBED(page_markup, "page.html");
EMBED(page_style, "page.css");
EMBED(page_script, "page.js");

static void write_overview(const struct digest *digest, struct json *json)
{
    const struct profile *profile = digest->profile;

    json_string(json, "command", profile->command);
    json_string(json, "engine", profile->engine);
    json_string(json, "event", profile->event);
    json_boolean(json, "weightIsTime", profile->weight_is_time);
    json_number(json, "durationMs", digest_time_ms(digest, digest->summary->last_time));
    json_integer(json, "lost", (int64_t)profile->lost);

    json_open_array(json, "tiers");
    for (enum tier tier = 0; tier < TIER_COUNT; tier++)
        json_string(json, NULL, tier_name(tier));
    json_close_array(json);
    write_json_warnings(json, profile);
}

static void write_name(const char *name, struct json *json)
{
    g_autofree char *start =
        g_utf8_strlen(name, -1) > LONGEST_NAME ? g_utf8_substring(name, 0, LONGEST_NAME) : NULL;
    g_autofree char *cut = start ? g_strconcat(start, ELLIPSIS, NULL) : NULL;

    json_string(json, NULL, cut ? cut : name);
}

static const char *kind_name(const struct function *function)
{
    if (function->kind == FUNCTION_JS)
        return "js";
    return function->kind == FUNCTION_NATIVE || function->tier == TIER_KERNEL ? "native" : "label";
}

static void write_functions(const struct digest *digest, struct json *json)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) file_numbers = number_table_new(NULL);

    json_open_array(json, "functions");
    for (guint i = 0; i < digest->rows->len; i++) {
        const struct function_row *row = &g_array_index(digest->rows, struct function_row, i);
        const struct function *function = row->function;
        gpointer file;

        if (!g_hash_table_lookup_extended(file_numbers, function->url, NULL, &file)) {
            file = number_key(files->len);
            g_hash_table_insert(file_numbers, (gpointer)function->url, file);
            g_ptr_array_add(files, source_text(function->url, (struct source_position){0}));
        }

        json_open_array(json, NULL);
        write_name(function_name(function), json);
        json_string(json, NULL, kind_name(function));
        json_integer_if(json, NULL, GPOINTER_TO_UINT(file), *function->url);
        json_integer(json, NULL, function->position.line);
        json_integer(json, NULL, function->position.column);
        json_integer(json, NULL, (int64_t)row->total.samples);
        json_integer(json, NULL, (int64_t)row->total.weight);
        json_close_array(json);
    }
    json_close_array(json);

    json_open_array(json, "files");
    for (guint i = 0; i < files->len; i++)
        write_name(g_ptr_array_index(files, i), json);
    json_close_array(json);
}

static void write_findings(const struct digest *digest, struct json *json)
{
    g_autoptr(GArray) findings = findings_of(digest->profile, digest->summary);

    json_open_array(json, "findings");
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = &g_array_index(findings, struct finding, i);
        g_autofree char *place = source_text(finding->url, finding->position);

        json_open_object(json, NULL);
        json_string(json, "kind", finding->kind);
        json_integer(json, "function", digest_number(digest, finding->function));
        json_string(json, "name", function_name(finding->function));
        json_string(json, "place", place);
        json_number(json, "percent", percentage(finding->cost, digest->summary->all));
        json_string(json, "explanation", finding->explanation);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_data(const struct profile *profile, const struct output_options *options,
                       FILE *out)
{
    struct json json = {.out = out};
    struct digest digest;

    digest_init(&digest, profile);

    json_open_object(&json, NULL);
    write_overview(&digest, &json);
    write_functions(&digest, &json);
    write_findings(&digest, &json);
    digest_write_samples(&digest, &json);
    digest_write_markers(&digest, &json);
    digest_write_annotations(&digest, !options->omits_source, &json);
    json_close_object(&json);

    digest_clear(&digest);
}

/* As a Content-Security-Policy names the one script or style that it allows. */
static void write_hash(const char *text, FILE *out)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 hash[SHA256_SIZE];
    gsize size = sizeof hash;

    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, hash, &size);

    g_autofree char *encoded = g_base64_encode(hash, size);
    fprintf(out, "'sha256-%s'", encoded);
}

/* Writes the markup from `rest` up to a placeholder, and gives what follows that. */
static const char *write_up_to(const char *rest, const char *placeholder, FILE *out)
{
    const char *found = strstr(rest, placeholder);

    g_assert(found);
    fwrite(rest, 1, (size_t)(found - rest), out);
    return found + strlen(placeholder);
}

void write_html(const struct profile *profile, const struct output_options *options, FILE *out)
{
    const char *rest = write_up_to(page_markup, "@STYLE_HASH@", out);

    write_hash(page_style, out);
    rest = write_up_to(rest, "@SCRIPT_HASH@", out);
    write_hash(page_script, out);
    rest = write_up_to(rest, "@STYLE@", out);
    fputs(page_style, out);
    rest = write_up_to(rest, "@DATA@", out);
    write_data(profile, options, out);
    rest = write_up_to(rest, "@SCRIPT@", out);
    fputs(page_script, out);
    fputs(rest, out);
}
