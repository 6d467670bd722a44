#include "agent/binary.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

struct search {
    const void *address; /* NULL for the program, which is listed first */
    struct binary found;
};

struct span binary_segment(const struct binary *binary, const Elf64_Phdr *segment)
{
    return (struct span){(const void *)(binary->bias + segment->p_vaddr), segment->p_memsz};
}

static const Elf64_Phdr *segment_at(const struct binary *binary, const void *address)
{
    for (size_t i = 0; i < binary->segment_count; i++) {
        const Elf64_Phdr *segment = &binary->segments[i];

        if (segment->p_type == PT_LOAD &&
            span_holds(binary_segment(binary, segment), (uintptr_t)address, 1))
            return segment;
    }

    return NULL;
}

static int consider(struct dl_phdr_info *info, size_t size, void *data)
{
    struct search *search = data;
    struct binary binary = {
        .path = *info->dlpi_name ? info->dlpi_name : "/proc/self/exe",
        .bias = info->dlpi_addr,
        .segments = info->dlpi_phdr,
        .segment_count = info->dlpi_phnum,
    };
    (void)size;

    if (search->address && !segment_at(&binary, search->address))
        return false;

    search->found = binary;
    return true;
}

/* dladdr() would do, but it searches tens of thousands of exports for the nearest one. */
struct binary binary_at(const void *address)
{
    struct search search = {.address = address};

    dl_iterate_phdr(consider, &search);
    return search.found;
}

struct binary binary_of_program(void)
{
    return binary_at(NULL);
}

bool binary_has_code_at(const void *address)
{
    struct binary binary = binary_at(address);
    const Elf64_Phdr *segment = segment_at(&binary, address);

    return segment && (segment->p_flags & PF_X);
}

void *binary_find_export(const char *name)
{
    void *address = dlsym(RTLD_DEFAULT, name);

    /* The program must not see our error. */
    if (!address)
        dlerror();
    return address;
}

bool binary_file_open(struct binary_file *file, const struct binary *binary)
{
    file->fd = binary->path ? open(binary->path, O_RDONLY | O_CLOEXEC) : -1;
    if (file->fd < 0)
        return false;

    if (binary_file_read(file, &file->header, sizeof file->header, 0) &&
        memcmp(file->header.e_ident, ELFMAG, SELFMAG) == 0)
        return true;

    binary_file_close(file);
    return false;
}

void binary_file_close(struct binary_file *file)
{
    close(file->fd);
}

bool binary_file_read(const struct binary_file *file, void *buffer, size_t size, uint64_t offset)
{
    return pread(file->fd, buffer, size, (off_t)offset) == (ssize_t)size;
}

bool binary_file_section(const struct binary_file *file, size_t index, Elf64_Shdr *section)
{
    return index < file->header.e_shnum &&
           binary_file_read(file, section, sizeof *section,
                            file->header.e_shoff + index * sizeof *section);
}
