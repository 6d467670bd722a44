#include "jsc/host.h"

#include <stdatomic.h>
#include <sys/param.h>

#include "agent/binary.h"
#include "agent/linkage.h"

/* Bun's exports have versions of this form, and no program but jsc imports this function. */
#define BUN_VERSION_PREFIX "\0BUN_1."
#define SHELL_IMPORT "\0_ZN3JSC27finalizeStatsAtEndOfTestingEv"

#define BUN_OPCODE_SECTION "__DATA,__jsc_opcodes"

/* The engine's strings lie together, among up to 30 MB of its host's. */
#define NEIGHBOURHOOD ((size_t)512 << 10)

extern const char library_opcode_map[] IMPORTED_AS("g_opcodeMap");
extern const char node_api[] IMPORTED_AS("napi_create_string_utf8");
extern const char real_v8[] IMPORTED_AS("_ZN2v87Isolate3NewERKNS0_12CreateParamsE");

static struct span dynamic_names(const struct binary *binary)
{
    struct span names = {0};

    for (size_t i = 0; i < binary->segment_count; i++) {
        if (binary->segments[i].p_type != PT_DYNAMIC)
            continue;

        const Elf64_Dyn *entry = binary_segment(binary, &binary->segments[i]).data;
        for (; entry->d_tag != DT_NULL; entry++) {
            uintptr_t value = entry->d_un.d_val;

            /* The loader relocates the entry only if it is writable. */
            if (entry->d_tag == DT_STRTAB)
                names.data = (const void *)(value < binary->bias ? value + binary->bias : value);
            if (entry->d_tag == DT_STRSZ)
                names.size = value;
        }
    }

    return names;
}

static enum jsc_host detect_host(void)
{
    if (!library_opcode_map && (!node_api || real_v8))
        return JSC_HOST_NONE;

    struct binary program = binary_of_program();
    struct span names = dynamic_names(&program);

    if (!names.data)
        return JSC_HOST_NONE;
    if (memmem(names.data, names.size, BUN_VERSION_PREFIX, sizeof BUN_VERSION_PREFIX - 1))
        return JSC_HOST_BUN;
    if (library_opcode_map && memmem(names.data, names.size, SHELL_IMPORT, sizeof SHELL_IMPORT))
        return JSC_HOST_SHELL;
    return JSC_HOST_NONE;
}

enum jsc_host jsc_host(void)
{
    static _Atomic int host = -1;

    if (host < 0)
        host = detect_host();
    return host;
}

static struct span find_opcode_section(const struct binary *bun)
{
    struct binary_file file;
    struct span found = {0};
    Elf64_Shdr names;
    Elf64_Shdr section;

    if (!binary_file_open(&file, bun))
        return found;

    bool has_names = binary_file_section(&file, file.header.e_shstrndx, &names);
    for (size_t i = 0; has_names && binary_file_section(&file, i, &section); i++) {
        char name[sizeof BUN_OPCODE_SECTION];

        if (binary_file_read(&file, name, sizeof name, names.sh_offset + section.sh_name) &&
            memcmp(name, BUN_OPCODE_SECTION, sizeof name) == 0)
            found = (struct span){(const void *)(bun->bias + section.sh_addr), section.sh_size};
    }

    binary_file_close(&file);
    return found;
}

static void keep_larger(struct span *kept, struct span other)
{
    if (other.size > kept->size)
        *kept = other;
}

const struct jsc_binary *jsc_binary(void)
{
    static struct jsc_binary result;

    if (result.instructions.size)
        return &result;

    struct binary binary =
        jsc_host() == JSC_HOST_BUN ? binary_of_program() : binary_at(library_opcode_map);

    for (size_t i = 0; i < binary.segment_count; i++) {
        const Elf64_Phdr *header = &binary.segments[i];

        if (header->p_type == PT_GNU_RELRO)
            result.relocated = binary_segment(&binary, header);
        else if (header->p_type == PT_LOAD && header->p_flags == PF_R)
            keep_larger(&result.constants, binary_segment(&binary, header));
        else if (header->p_type == PT_LOAD && header->p_flags == (PF_R | PF_X))
            keep_larger(&result.instructions, binary_segment(&binary, header));
    }

    if (jsc_host() == JSC_HOST_BUN)
        result.opcode_map = find_opcode_section(&binary);
    return &result;
}

const char *jsc_find_string(const char *text)
{
    static size_t start;

    const char *constants = jsc_binary()->constants.data;
    size_t size = jsc_binary()->constants.size;
    if (!size)
        return NULL;

    const char *found = memmem(constants + start, size - start, text, strlen(text) + 1);
    if (!found && start)
        found = memmem(constants, size, text, strlen(text) + 1);

    if (found)
        start = MAX((size_t)(found - constants), NEIGHBOURHOOD) - NEIGHBOURHOOD;
    return found;
}
