/*
 * A module is a binary that a process has mapped, or the kernel. It is opened on first use, and
 * only if it is the one that was recorded: otherwise it has no symbols, and a warning says why.
 *
 * An address here is the binary's own virtual address, the same wherever it was mapped.
 */
#pragma once

#include "base/build_id.h"
#include "base/error.h"
#include "base/reader.h"

#include <elfutils/libdw.h>

#define VDSO_PATH "[vdso]"

/* The kernel adds this to the path of a mapped file that has been unlinked. */
#define DELETED_SUFFIX " (deleted)"

/* How the recording identifies a binary. */
struct module_identity {
    const char *path;
    struct build_id build_id;
    uint64_t inode; /* checked if there is no build id; 0 if unknown */
    uint64_t inode_generation;
};

struct symbol {
    uint64_t address;
    uint64_t size;
    const char *name; /* mangled; lives as long as its module */
};

struct module;

/* Owns the modules of one recording. */
struct module_set;

struct module_set *module_set_new(struct warnings *warnings);
void module_set_free(struct module_set *set);

/*
 * Tells when the recording was last written, as a file_time(). A binary that has no recorded build
 * id is refused if it has changed since then.
 */
void module_set_recording_time(struct module_set *set, int64_t time);

/* The one module with this identity. "[vdso]" is understood. It does not open the file. */
struct module *module_set_binary(struct module_set *set, const struct module_identity *identity);

/*
 * The kernel, with its loadable modules. The recording says that the symbol `anchor` ("_text") was
 * at `anchor_address`, which undoes address randomisation after a reboot. Without a build id, the
 * running kernel counts as the recorded one only if the anchor is still at that address.
 */
struct module *module_set_kernel(struct module_set *set, const struct build_id *build_id,
                                 const char *anchor, uint64_t anchor_address);

/* The file's base name, "[vdso]" or "[kernel]". */
const char *module_name(const struct module *module);

/*
 * Translates an offset in the file. For the kernel, pass the sampled address. If the binary cannot
 * be read, the result is the offset.
 */
uint64_t module_address(struct module *module, uint64_t file_offset);

/*
 * Says that symbols will be wanted. The kernel's take tens of milliseconds to read, so that starts
 * in the background, and the module's first lookup waits for it. Binaries ignore this.
 */
void module_read_ahead(struct module *module);

/* Finds the function that holds `address`. One address always gives the same alias. */
bool module_symbol(struct module *module, uint64_t address, struct symbol *symbol);

/* The instructions of a symbol, which live as long as the module, or nothing. */
struct bytes module_code(struct module *module, const struct symbol *symbol);

/* The binary's call-frame information, which the module owns, or NULL. */
Dwarf_CFI *module_cfi(struct module *module);
