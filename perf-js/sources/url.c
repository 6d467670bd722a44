#include "sources/url.h"

#include "base/mapped_file.h"
#include "base/text.h"

#include <unistd.h>

/* V8's longest string has 2^29 units. */
#define MAX_FILE_SIZE ((size_t)1 << 30)

static bool has_scheme(const char *url)
{
    size_t length = strspn(url, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-.");

    return g_ascii_isalpha(*url) && url[length] == ':';
}

bool url_is_in_package(const char *url)
{
    return strstr(url, "/node_modules/") != NULL;
}

static char *unescape(const char *text)
{
    char *plain = g_uri_unescape_string(text, NULL);

    return plain ? plain : g_strdup(text);
}

char *url_to_path(const char *url)
{
    static const char prefix[] = "file:///";

    if (!g_str_has_prefix(url, prefix))
        return *url == '/' ? g_strdup(url) : NULL;

    const char *path = url + strlen(prefix) - 1;
    g_autofree char *without_query = g_strndup(path, strcspn(path, "?#"));

    return unescape(without_query);
}

GBytes *url_read_file(const char *url)
{
    g_autofree char *path = url_to_path(url);
    struct mapped_file file;

    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !mapped_file_open(&file, path, false, NULL))
        return NULL;

    /* A copy, since a build may truncate the file while it is in use. */
    GBytes *content =
        file.bytes.size <= MAX_FILE_SIZE ? g_bytes_new(file.bytes.data, file.bytes.size) : NULL;

    mapped_file_close(&file);
    return content;
}

/* Some tools escape a reference, as they should, and others write the file's name as it is. */
static char *resolve_path(const char *base_path, const char *reference)
{
    g_autofree char *folder = g_path_get_dirname(base_path);
    g_autofree char *literal = g_canonicalize_filename(reference, folder);

    if (!strpbrk(reference, "%?#") || access(literal, F_OK) == 0)
        return g_steal_pointer(&literal);

    g_autofree char *without_query = g_strndup(reference, strcspn(reference, "?"));
    g_autofree char *plain = unescape(without_query);

    return g_canonicalize_filename(plain, folder);
}

/* "webpack://app/./src/a.ts" is a path from the root of the project "app", which is not given. */
static char *tidy_webpack_url(const char *url)
{
    g_autoptr(GString) tidy = g_string_new(url);

    g_string_replace(tidy, "/./", "/", 0);
    return g_strdup(tidy->str);
}

static char *resolve(const char *base, const char *reference)
{
    if (g_str_has_prefix(reference, "webpack:"))
        return tidy_webpack_url(reference);
    if (has_scheme(reference))
        return url_to_path(reference);

    g_autofree char *base_path = url_to_path(base);

    if (base_path)
        return resolve_path(base_path, reference);
    return g_uri_resolve_relative(base, reference, G_URI_FLAGS_ENCODED, NULL);
}

const char *url_resolve(const char *base, const char *reference)
{
    g_autofree char *resolved = resolve(base, reference);

    return text_intern(bytes_of_string(resolved ? resolved : reference));
}

GBytes *url_decode_data(struct bytes url)
{
    const uint8_t *comma = url.size ? memchr(url.data, ',', url.size) : NULL;

    if (!comma)
        return NULL;

    struct bytes type = {url.data, (size_t)(comma - url.data)};
    const char *payload = (const char *)comma + 1;
    size_t size = url.size - type.size - 1;

    if (!text_take_suffix(&type, ";base64"))
        return g_uri_unescape_bytes(payload, (gssize)size, NULL, NULL);

    guchar *content = g_malloc(size / 4 * 3 + 3);
    gint state = 0;
    guint saved = 0;

    return g_bytes_new_take(content, g_base64_decode_step(payload, size, content, &state, &saved));
}
