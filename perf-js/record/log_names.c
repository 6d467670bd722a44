#include "record/log_names.h"

#include "format/side_log.h"
#include "sources/kept_files.h"

#define ID_PATTERN "[0-9a-f]{16}"

static bool matches(const char *pattern, const char *name)
{
    return g_regex_match_simple(pattern, name, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

bool is_agent_file(const char *relative_path)
{
    return matches("^(" SIDE_LOG_PREFIX ID_PATTERN "\\" SIDE_LOG_SUFFIX "|(" ID_PATTERN
                   "/)?jit-[0-9]+\\.dump)$",
                   relative_path);
}

bool is_own_file(const char *name)
{
    return is_agent_file(name) ||
           matches("^(" KEPT_FILE_PREFIX "[0-9a-f]{64}|" KEPT_FILES_MARK ")$", name);
}

bool is_log_id(const char *name)
{
    return matches("^" ID_PATTERN "$", name);
}

GDir *open_real_folder(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
}
