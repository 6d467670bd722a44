/*
 * Asks the kernel whether memory can be used, without touching it. The system calls are ones that
 * every threaded program makes, so seccomp policies allow them. Both change errno.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Access is granted by the page, and Linux keeps the first pages unmapped. */
#define SMALLEST_PAGE ((uintptr_t)4096)

/* Whether probe_readable() tells the truth here. An emulated kernel may answer differently. */
bool probe_works(void);

bool probe_readable(uintptr_t address, size_t size);

bool probe_writable(void *byte);
