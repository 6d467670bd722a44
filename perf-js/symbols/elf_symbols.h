/* Reads the functions that an ELF file defines. The tables must not outlive the file. */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/symbol_table.h"

/* From the section of this type, SHT_SYMTAB or SHT_DYNSYM. NULL if there is none. */
struct symbol_table *elf_symbols_read(const struct elf_file *file, GElf_Word section_type);

/* The stubs through which the file calls other libraries, each named NAME@plt. */
struct symbol_table *elf_symbols_read_plt(const struct elf_file *file);
