#include "sources/script_text.h"

#include "sources/url.h"

GBytes *script_text(const struct script *script, struct kept_files *kept G_GNUC_UNUSED,
                    struct warnings *warnings G_GNUC_UNUSED)
{
    return url_read_file(script->name);
}
