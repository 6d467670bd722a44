#include "v8/trampolines.h"

#include <stdio.h>

#include "agent/binary.h"
#include "agent/probe.h"
#include "v8/api.h"

#define BOOLEAN_FLAG 0
#define SYMBOL_SIZE 128

static bool builds_snapshot;

/*
 * A snapshot cannot hold trampolines, and V8 does not say that it is building one. The arguments
 * are read at load time, because --title overwrites them before the agent attaches.
 */
__attribute__((constructor)) static void read_arguments(int count, char **arguments)
{
    static const char *const options[] = {"build-snapshot", "build_snapshot", "sea-config",
                                          "sea_config",     "build-sea",      "build_sea"};

    if (!v8_get_version || count < 1)
        return;

    builds_snapshot = span_ends_with(span_of(arguments[0]), "mksnapshot");

    for (int i = 1; i < count; i++) {
        if (!span_starts_with(span_of(arguments[i]), "--"))
            continue;
        for (size_t j = 0; j < sizeof options / sizeof *options; j++)
            builds_snapshot |= strstr(arguments[i], options[j]) != NULL;
    }
}

static bool *find_flag(const struct v8_internals *internals, const char *name)
{
    const struct v8_flag *flags = internals->flags.data;

    for (size_t i = 0; i < internals->flags.size / sizeof *flags; i++) {
        const struct v8_flag *flag = &flags[i];

        if (flag->type == BOOLEAN_FLAG && span_equals(internals_string(flag->name), name))
            return probe_readable((uintptr_t)flag->value, sizeof(bool)) ? flag->value : NULL;
    }

    /* V8 10 exports each flag, which helps when the binary is stripped. */
    char symbol[SYMBOL_SIZE];
    snprintf(symbol, sizeof symbol, "_ZN2v88internal%zuFLAG_%sE", strlen("FLAG_") + strlen(name),
             name);
    return binary_find_export(symbol);
}

const char *trampolines_enable(const struct v8_internals *internals)
{
    bool *flag = find_flag(internals, "interpreted_frames_native_stack");
    const bool *jitless = find_flag(internals, "jitless");

    if (!flag || !jitless || !v8_cached_data_version_tag)
        return "V8's flags were not found in the binary";
    if (*flag)
        return NULL;
    if (*jitless)
        return "V8 runs with --jitless";
    if (builds_snapshot)
        return "the process builds a snapshot";
    if (!probe_writable(flag))
        return "V8's flags are frozen";

    /* V8 computes the hash on first use, and again only when a flag is set through its API. */
    v8_cached_data_version_tag();
    *flag = true;
    return NULL;
}
