#include "base/huge_pages.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

#define SMALL_PAGE_SIZE 4096U
#define HEAP_SIZE (32 << 20)

/* A block of this size is mapped alone, so that it grows in place and goes back to the system. */
#define LARGE_BLOCK_SIZE (4 << 20)
#define GLIBC_MAPPING_LIMIT 65536

void huge_pages_for_block(void *block, size_t size)
{
    size_t lead = (uintptr_t)block % SMALL_PAGE_SIZE;

    if (block && size >= LARGE_BLOCK_SIZE)
        madvise((char *)block - lead, lead + size, MADV_HUGEPAGE);
}

/* The advice holds only for memory that is mapped already, so the heap is grown once and kept. */
void huge_pages_for_heap(void)
{
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_SIZE);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_SIZE);

    mallopt(M_MMAP_MAX, 0);
    void *heap = malloc(HEAP_SIZE);
    mallopt(M_MMAP_MAX, GLIBC_MAPPING_LIMIT);

    huge_pages_for_block(heap, HEAP_SIZE);
    free(heap);
}
