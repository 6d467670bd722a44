#include "jsc/host.h"

#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <unistd.h>

#define WEAK_SYMBOL(name) __asm__(name) __attribute__((weak, visibility("default")))

/* Bun's exports have versions of this form, and no program but jsc imports this function. */
#define BUN_VERSION_PREFIX "\0BUN_1."
#define SHELL_IMPORT "\0_ZN3JSC27finalizeStatsAtEndOfTestingEv"

#define BUN_OPCODE_SECTION "__DATA,__jsc_opcodes"

/* The engine's strings lie together, among up to 30 MB of its host's. */
#define NEIGHBOURHOOD ((size_t)512 << 10)

/* Each is null unless some binary exports it. */
extern const char library_opcode_map[] WEAK_SYMBOL("g_opcodeMap");
extern const char node_api[] WEAK_SYMBOL("napi_create_string_utf8");
extern const char real_v8[] WEAK_SYMBOL("_ZN2v87Isolate3NewERKNS0_12CreateParamsE");

static struct span segment_of(const struct dl_phdr_info *binary, const Elf64_Phdr *segment)
{
    return (struct span){(const void *)(binary->dlpi_addr + segment->p_vaddr), segment->p_memsz};
}

/* The first binary is the program. */
static int copy_first(struct dl_phdr_info *binary, size_t size, void *result)
{
    (void)size;
    *(struct dl_phdr_info *)result = *binary;
    return true;
}

static int copy_library(struct dl_phdr_info *binary, size_t size, void *result)
{
    for (size_t i = 0; i < binary->dlpi_phnum; i++) {
        struct span segment = segment_of(binary, &binary->dlpi_phdr[i]);

        if (binary->dlpi_phdr[i].p_type == PT_LOAD &&
            (uintptr_t)library_opcode_map - (uintptr_t)segment.data < segment.size)
            return copy_first(binary, size, result);
    }

    return false;
}

static struct span dynamic_names(const struct dl_phdr_info *binary)
{
    struct span names = {0};

    for (size_t i = 0; i < binary->dlpi_phnum; i++) {
        if (binary->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;

        const Elf64_Dyn *entry = segment_of(binary, &binary->dlpi_phdr[i]).data;
        for (; entry->d_tag != DT_NULL; entry++) {
            uintptr_t value = entry->d_un.d_val;

            /* The loader relocates the entry only if it is writable. */
            if (entry->d_tag == DT_STRTAB)
                names.data =
                    (const void *)(value < binary->dlpi_addr ? value + binary->dlpi_addr : value);
            if (entry->d_tag == DT_STRSZ)
                names.size = value;
        }
    }

    return names;
}

static enum jsc_host detect_host(void)
{
    struct dl_phdr_info program = {0};

    if (!library_opcode_map && (!node_api || real_v8))
        return JSC_HOST_NONE;

    dl_iterate_phdr(copy_first, &program);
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

static bool read_at(int fd, void *buffer, size_t size, uint64_t offset)
{
    return pread(fd, buffer, size, (off_t)offset) == (ssize_t)size;
}

static bool section_is(int fd, const Elf64_Shdr *names, const Elf64_Shdr *section,
                       const char *wanted)
{
    char name[sizeof BUN_OPCODE_SECTION];
    size_t size = strlen(wanted) + 1;

    return read_at(fd, name, size, names->sh_offset + section->sh_name) &&
           memcmp(name, wanted, size) == 0;
}

/* Section headers are not loaded, so they come from the file. */
static void read_sections(const char *path, uintptr_t bias, struct jsc_binary *binary)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    Elf64_Ehdr header;
    Elf64_Shdr names;
    Elf64_Shdr section;

    if (fd < 0)
        return;

    bool has_names =
        read_at(fd, &header, sizeof header, 0) &&
        read_at(fd, &names, sizeof names, header.e_shoff + header.e_shstrndx * sizeof names);

    for (size_t i = 0; has_names && i < header.e_shnum &&
                       read_at(fd, &section, sizeof section, header.e_shoff + i * sizeof section);
         i++) {
        if (section_is(fd, &names, &section, BUN_OPCODE_SECTION))
            binary->opcode_map =
                (struct span){(const void *)(bias + section.sh_addr), section.sh_size};
    }

    close(fd);
}

static void keep_larger(struct span *kept, struct span other)
{
    if (other.size > kept->size)
        *kept = other;
}

const struct jsc_binary *jsc_binary(void)
{
    static struct jsc_binary result;
    struct dl_phdr_info binary = {0};

    if (result.instructions.size)
        return &result;

    dl_iterate_phdr(jsc_host() == JSC_HOST_BUN ? copy_first : copy_library, &binary);

    for (size_t i = 0; i < binary.dlpi_phnum; i++) {
        const Elf64_Phdr *header = &binary.dlpi_phdr[i];

        if (header->p_type == PT_GNU_RELRO)
            result.relocated = segment_of(&binary, header);
        else if (header->p_type == PT_LOAD && header->p_flags == PF_R)
            keep_larger(&result.constants, segment_of(&binary, header));
        else if (header->p_type == PT_LOAD && header->p_flags == (PF_R | PF_X))
            keep_larger(&result.instructions, segment_of(&binary, header));
    }

    if (jsc_host() == JSC_HOST_BUN)
        read_sections("/proc/self/exe", binary.dlpi_addr, &result);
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
