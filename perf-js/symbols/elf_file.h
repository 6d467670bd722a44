/* An executable, shared library or debug file, mapped for reading. */
#pragma once

#include "base/build_id.h"
#include "base/error.h"
#include "base/reader.h"

#include <gelf.h>

struct elf_file {
    Elf *elf;

    /* All 0 for the vdso. */
    char *path;
    uint64_t inode;
    uint32_t inode_generation; /* 0 if the file system has none */
    int64_t change_time;       /* in microseconds since 1970 */

    void *image; /* the vdso's bytes */
    struct build_id build_id;
    GArray *segments; /* of GElf_Phdr: the loadable ones */
};

/* Opens regular files only. The error gives the cause without the path. */
struct elf_file *elf_file_open(const char *path, GError **error);

/* The vdso of this process. */
struct elf_file *elf_file_open_vdso(GError **error);

/* The separate debug file that is installed for `file`, or NULL. It never uses the network. */
struct elf_file *elf_file_open_debug(const struct elf_file *file);

void elf_file_close(struct elf_file *file);

/* Whether the file has this inode. A generation counts if it is not 0 and can be read. */
bool elf_file_has_inode(const struct elf_file *file, uint64_t inode, uint64_t generation);

/* The virtual address of an offset in the file, or the offset if no segment holds it. */
uint64_t elf_file_address(const struct elf_file *file, uint64_t offset);

/* What the file holds at a virtual address, or nothing. */
struct bytes elf_file_bytes(const struct elf_file *file, uint64_t address, uint64_t size);

/* The first section of a type, or NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, GElf_Word type);
