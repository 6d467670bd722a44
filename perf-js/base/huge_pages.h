/* Faults on ordinary pages take a fifth of a small report's time. These calls are only hints. */
#pragma once

#include <stddef.h>

/* For the start of the main thread's heap. Call it once, before any other thread exists. */
void huge_pages_for_heap(void);

/* For a large block from malloc, which has a mapping of its own. */
void huge_pages_for_block(void *block, size_t size);
