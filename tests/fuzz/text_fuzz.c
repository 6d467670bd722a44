/* The small parsers of text. Each gets every input. */
#include "fuzz.h"

#include "code/log_search.h"
#include "profile/filter.h"
#include "record/proc.h"
#include "symbols/demangle.h"
#include "symbols/kallsyms.h"
#include "symbols/kernel_notes.h"

#define KERNEL_START UINT64_C(0xffffffff81000000)
#define MODULES_START UINT64_C(0xffffffffc0000000)
#define PROBE_END 0x400
#define PROBE_STEP 0x48

void fuzz_seed(void)
{
    static const char *const seeds[] = {
        ("ffffffff81000000 T _text\nffffffff81000000 T _stext\nffffffff81000100 t first\n"
         "ffffffff81000200 W second\nffffffff81000300 T _etext\nffffffff81000380 D data\n"
         "ffffffffc0000000 t loaded\t[module]\nffffffffc0000100 t bpf_prog_1\t[bpf]\n"),
        "00400000-00452000 r-xp 00001000 08:02 173521      /usr/bin/a b (deleted)\n",
        "7f0000000000-7f0000001000 rwxp 00000000 00:00 0 [anon:v8]\n",
        "/memfd:perfjs:0123456789abcdef:/tmp/logs (deleted)",
        "_ZN2v88internal4Heap14CollectGarbageENS0_15AllocationSpaceE.cold",
        "_ZZNKSt6vectorIiSaIiEE4sizeEvENKUlvE_clEv@plt",
        "_ZN4core3fmt5write17h0123456789abcdefE.llvm.1",
        "+1.5,+20",
        "5012.000000001,",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(seeds); i++)
        fuzz_add_seed(bytes_of_string(seeds[i]));
}

static void read_kallsyms(const char *path)
{
    struct kallsyms *kallsyms = kallsyms_open(path, NULL);
    struct symbol symbol;

    if (!kallsyms)
        return;

    kallsyms_address_of(kallsyms, "_text");
    for (uint64_t offset = 0; offset < PROBE_END; offset += PROBE_STEP) {
        if (kallsyms_find(kallsyms, KERNEL_START + offset, &symbol))
            g_assert_true(KERNEL_START + offset - symbol.address < symbol.size);
        if (kallsyms_find_loaded(kallsyms, MODULES_START + offset, &symbol))
            (void)fputs(symbol.name, fuzz_sink());
    }
    kallsyms_close(kallsyms);
}

void fuzz_run(struct bytes input)
{
    g_autofree char *text = g_strndup(input.size ? (const char *)input.data : "", input.size);
    g_autofree char *line = g_strdup(text);
    const char *path = fuzz_file(input);
    struct mapping_event mapping = {0};
    struct marker marker;

    read_kallsyms(path);
    kernel_build_id(path);
    g_free(demangle(text));
    filter_parse_times(&(struct filter){0}, text, NULL);
    marker_parse(text, 0, &marker);

    if (proc_parse_mapping(line, &mapping))
        (void)fputs(mapping.path, fuzz_sink());
}
