#include "v8/internals.h"

#include "agent/probe.h"
#include "agent/symtab.h"
#include "v8/api.h"

#define MAX_STRING_SIZE 128U

struct v8_internals internals_find(void)
{
    struct v8_internals internals = {0};

    const struct symtab_query queries[] = {
        {
            .names = {"_ZN2v88internal12_GLOBAL__N_1L16builtin_metadataE",
                      "_ZN2v88internal12_GLOBAL__N_116builtin_metadataE"},
            .element_size = sizeof(struct v8_builtin),
            .min_count = 1000,
            .max_count = 10000,
            .result = &internals.builtins,
        },
        {
            .names = {"_ZN2v88internal5flagsE", "_ZN2v88internal12_GLOBAL__N_15flagsE"},
            .element_size = sizeof(struct v8_flag),
            .min_count = 400,
            .max_count = 4000,
            .result = &internals.flags,
        },
        {
            .names = {"_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE"},
            .element_size = V8_OPERAND_WIDTHS,
            .min_count = 180,
            .max_count = 256,
            .result = &internals.bytecode_sizes,
        },
    };

    internals.is_stripped =
        !symtab_find(v8_get_version(), queries, sizeof queries / sizeof *queries);
    return internals;
}

struct span internals_string(const char *text)
{
    /* Neighbouring entries point to neighbouring strings, so one probe serves many. */
    static uintptr_t readable_page;

    uintptr_t first = (uintptr_t)text / SMALLEST_PAGE;
    uintptr_t last = ((uintptr_t)text + MAX_STRING_SIZE - 1) / SMALLEST_PAGE;

    if (first != readable_page || last != readable_page || !readable_page) {
        if (!probe_readable((uintptr_t)text, MAX_STRING_SIZE))
            return (struct span){0};
        readable_page = last;
    }

    return (struct span){text, strnlen(text, MAX_STRING_SIZE)};
}
