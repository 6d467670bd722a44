/* Tells which kernel is running. */
#pragma once

#include "base/build_id.h"

#define KERNEL_NOTES_PATH "/sys/kernel/notes"

/* The build id in a file of ELF notes. Its size is 0 if there is none. */
struct build_id kernel_build_id(const char *notes_path);
