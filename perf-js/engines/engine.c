#include "engines/engine.h"

#include "base/text.h"
#include "engines/jsc/jsc.h"
#include "engines/spidermonkey/spidermonkey.h"
#include "engines/v8/v8.h"
#include "symbols/demangle.h"

static const struct engine *const engines[] = {
    &jsc_engine,
    &v8_engine,
    &spidermonkey_engine,
};

bool url_is_of_runtime(const char *url)
{
    static const char *const schemes[] = {"node:", "ext:", "bun:", "internal:"};

    for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++) {
        if (g_str_has_prefix(url, schemes[i]))
            return true;
    }
    return false;
}

static void free_info(gpointer data)
{
    struct code_info *info = data;

    if (info->tables)
        info->free_tables(info->tables);
    g_free(info);
}

/* What code is taken for until an engine knows better. */
static struct code_info plain_info(const struct code *code)
{
    switch (code->origin) {
    case CODE_BINARY:
        return (struct code_info){.role = ROLE_NATIVE, .tier = TIER_NATIVE};
    case CODE_KERNEL:
        return (struct code_info){.role = ROLE_NATIVE, .tier = TIER_KERNEL};
    default:
        return (struct code_info){.role = ROLE_STUB, .tier = TIER_JIT};
    }
}

static void describe(struct code *code, struct code_info *info)
{
    /* Symbol names end in NUL. Those that perf inject makes are an engine's, with spaces. */
    bool is_symbol = code->origin == CODE_BINARY && code->name.size &&
                     !memchr(code->name.data, ' ', code->name.size);
    g_autofree char *demangled = is_symbol ? demangle((const char *)code->name.data) : NULL;
    struct bytes name = demangled ? bytes_of_string(demangled) : code->name;

    *info = plain_info(code);
    for (size_t i = 0; i < G_N_ELEMENTS(engines) && code->origin != CODE_KERNEL; i++) {
        if (engines[i]->describe(code, name, info)) {
            info->engine = engines[i];
            break;
        }
    }

    if (!info->name && !info->has_function && name.size)
        info->name = text_intern(name);
}

struct code_info *code_info(struct code *code)
{
    if (!code->info) {
        code->info = g_new(struct code_info, 1);
        code->free_info = free_info;
        describe(code, code->info);
    }

    return code->info;
}
