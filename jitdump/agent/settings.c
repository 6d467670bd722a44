#include "agent/settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "format/side_log.h"

#define DEFAULT_MAX_SIZE (UINT64_C(4) << 30)
#define DEFAULT_MAX_TOTAL_SIZE (UINT64_C(4) << 30)
#define BITS_PER_UNIT 10

static bool is_late;
static const char *late_folder;

void settings_load_late(const char *folder)
{
    is_late = true;
    late_folder = folder;
}

/* Returns NULL for a variable that is unset or empty. */
static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);

    return value && *value ? value : NULL;
}

static bool variable_is(const char *name, const char *wanted)
{
    const char *value = variable(name);

    return value && strcmp(value, wanted) == 0;
}

/* Parses a number of bytes with an optional K, M or G. Leaves *size alone on failure. */
static bool parse_size(const char *text, uint64_t *size)
{
    static const char units[] = "KMG";

    if (!isdigit((unsigned char)*text))
        return false;

    char *end;
    uint64_t number = strtoull(text, &end, 10);
    unsigned shift = 0;

    if (*end) {
        const char *unit = strchr(units, toupper((unsigned char)*end));
        if (!unit || end[1])
            return false;
        shift = BITS_PER_UNIT * (unsigned)(unit - units + 1);
    }

    if (number == 0 || number > (uint64_t)INT64_MAX >> shift)
        return false;

    *size = number << shift;
    return true;
}

static void read_size(struct settings *settings, const char *name, uint64_t *size)
{
    const char *text = variable(name);

    if (text && !parse_size(text, size))
        settings->bad_size = name;
}

struct settings settings_read(void)
{
    struct settings settings = {
        .folder = late_folder ? late_folder : variable(LOG_FOLDER_VARIABLE),
        .max_size = DEFAULT_MAX_SIZE,
        .max_total_size = DEFAULT_MAX_TOTAL_SIZE,
        .jit_bytecodes = variable_is("PERFJS_JIT_BYTECODES", "1"),
        .recording = is_late || variable_is("PERFJS_MODE", "record"),
        .v8_tables = !variable_is("PERFJS_V8_TABLES", "0"),
    };

    read_size(&settings, "PERFJS_MAX_TOTAL_SIZE", &settings.max_total_size);
    read_size(&settings, "PERFJS_MAX_SIZE", &settings.max_size);
    return settings;
}
