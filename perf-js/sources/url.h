/* The names of scripts, maps and original files. Each is a path or a URL. */
#pragma once

#include "base/reader.h"

#include <glib.h>

/* Whether it is part of an installed package. */
bool url_is_in_package(const char *url);

/* The absolute path that it names, or NULL if it is not a local file. Use g_free. */
char *url_to_path(const char *url);

/* The content of a local, regular file; otherwise NULL. Use g_bytes_unref. */
GBytes *url_read_file(const char *url);

/* Where `reference` leads from the file `base`. A local file comes back as a path. Interned. */
const char *url_resolve(const char *base, const char *reference);

/* The content of a data: URL, or NULL if it is malformed. Use g_bytes_unref. */
GBytes *url_decode_data(struct bytes url);

static inline struct bytes bytes_of_gbytes(GBytes *content)
{
    gsize size = 0;
    const uint8_t *data = content ? g_bytes_get_data(content, &size) : NULL;

    return (struct bytes){data, size};
}
