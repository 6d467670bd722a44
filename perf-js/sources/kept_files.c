#include "sources/kept_files.h"

struct kept_files {
    bool is_final;
};

struct kept_files *kept_files_open(const char *recording_folder G_GNUC_UNUSED,
                                   bool is_keeping G_GNUC_UNUSED,
                                   struct warnings *warnings G_GNUC_UNUSED)
{
    return g_new0(struct kept_files, 1);
}

void kept_files_close(struct kept_files *kept)
{
    g_free(kept);
}

bool kept_files_are_final(const struct kept_files *kept)
{
    return kept->is_final;
}

GBytes *kept_files_read(struct kept_files *kept G_GNUC_UNUSED,
                        const struct script *script G_GNUC_UNUSED, const char *url G_GNUC_UNUSED)
{
    return NULL;
}

void kept_files_write(struct kept_files *kept G_GNUC_UNUSED,
                      const struct script *script G_GNUC_UNUSED, const char *url G_GNUC_UNUSED,
                      GBytes *content G_GNUC_UNUSED)
{
}
