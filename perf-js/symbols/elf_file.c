#include "symbols/elf_file.h"

#include "base/file_time.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static struct elf_file *elf_file_new(void)
{
    struct elf_file *file = g_new0(struct elf_file, 1);

    elf_version(EV_CURRENT);
    file->segments = g_array_new(false, false, sizeof(GElf_Phdr));
    return file;
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;

    elf_end(file->elf);
    g_free(file->path);
    g_array_unref(file->segments);
    g_free(file->image);
    g_free(file);
}

/* Gives `file` back, or closes it if it is not ELF. */
static struct elf_file *read_headers(struct elf_file *file, GError **error)
{
    if (elf_kind(file->elf) != ELF_K_ELF) {
        fail(error, "it is not an ELF file");
        elf_file_close(file);
        return NULL;
    }

    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            g_array_append_val(file->segments, segment);
    }

    const void *id = NULL;
    ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);
    if (id_size > 0) {
        file->build_id.size = MIN(id_size, BUILD_ID_MAX_SIZE);
        memcpy(file->build_id.bytes, id, file->build_id.size);
    }
    return file;
}

static void note_inode(struct elf_file *file, int fd)
{
    struct stat status;
    long generation = 0;

    if (fstat(fd, &status) == 0) {
        file->inode = status.st_ino;
        file->change_time = file_time(status.st_ctim);
    }
    if (ioctl(fd, FS_IOC_GETVERSION, &generation) == 0)
        file->inode_generation = (uint32_t)generation;
}

struct elf_file *elf_file_open(const char *path, GError **error)
{
    struct stat status;

    /* A recording can name any path, and merely opening a device can have effects. */
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        fail(error, "it is not a regular file");
        return NULL;
    }

    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0) {
        fail(error, "%s", g_strerror(errno));
        return NULL;
    }

    struct elf_file *file = elf_file_new();
    file->path = g_strdup(path);
    file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    note_inode(file, fd);

    /* An injected recording names more files than a process may hold open. */
    elf_cntl(file->elf, ELF_C_FDREAD);
    close(fd);
    return read_headers(file, error);
}

struct elf_file *elf_file_open_vdso(GError **error)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

    if (!header) {
        fail(error, "the running kernel has none");
        return NULL;
    }

    /* The section headers come last. libelf wants memory that it may write to. */
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    struct elf_file *file = elf_file_new();

    file->image = g_memdup2(header, size);
    file->elf = elf_memory(file->image, size);
    return read_headers(file, error);
}

struct elf_file *elf_file_open_debug(const struct elf_file *file)
{
    /* Unlike dwfl_standard_find_debuginfo, this lookup does not go on to ask debuginfod. */
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};

    if (!file->build_id.size || !file->path)
        return NULL;

    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(session, "", file->path, -1, 0, false);
    const char *path = NULL;

    if (module && dwfl_module_getsymtab(module) > 0)
        dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, &path);

    struct elf_file *debug = path ? elf_file_open(path, NULL) : NULL;
    dwfl_end(session);

    /* The path may lead to another binary by now. */
    if (debug && memcmp(debug->build_id.bytes, file->build_id.bytes, BUILD_ID_MAX_SIZE) != 0)
        g_clear_pointer(&debug, elf_file_close);
    return debug;
}

bool elf_file_has_inode(const struct elf_file *file, uint64_t inode, uint64_t generation)
{
    if (file->inode != inode)
        return false;

    /* A file that replaces another often gets its inode number, but in a new generation. */
    return !generation || !file->inode_generation || file->inode_generation == (uint32_t)generation;
}

uint64_t elf_file_address(const struct elf_file *file, uint64_t offset)
{
    for (size_t i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);

        if (offset - segment->p_offset < segment->p_filesz)
            return offset - segment->p_offset + segment->p_vaddr;
    }
    return offset;
}

struct bytes elf_file_bytes(const struct elf_file *file, uint64_t address, uint64_t size)
{
    struct bytes whole = {0};

    whole.data = (const uint8_t *)elf_rawfile(file->elf, &whole.size);
    for (size_t i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);

        if (address - segment->p_vaddr < segment->p_filesz) {
            struct bytes contents = bytes_slice(whole, segment->p_offset, segment->p_filesz);
            return bytes_slice(contents, address - segment->p_vaddr, size);
        }
    }
    return (struct bytes){0};
}

Elf_Scn *elf_file_section(const struct elf_file *file, GElf_Word type)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return section;
    }
    return NULL;
}
