#include "agent/object_table.h"

#include <stddef.h>
#include <sys/mman.h>

/*
 * A slot stands for 64 bytes, about the smallest object. Neighbours in the heap are neighbours
 * here, so few of the table's pages are ever touched. Each 64 MB of addresses starts at
 * another slot, because all isolates put their code at the same offsets in their own ranges.
 */
#define ADDRESS_SHIFT 6
#define SLOT_BITS 20
#define SLOT_COUNT (1U << SLOT_BITS)
#define SLOTS_BETWEEN_STARTS 648055U /* the golden section of the table */
#define TABLE_SIZE (SLOT_COUNT * sizeof(struct known_object))

static struct known_object *slots;

static struct known_object *slot_for(uint64_t address)
{
    if (!slots) {
        void *memory = mmap(NULL, TABLE_SIZE, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (memory == MAP_FAILED)
            return NULL;

        madvise(memory, TABLE_SIZE, MADV_NOHUGEPAGE);
        madvise(memory, TABLE_SIZE, MADV_DONTFORK);
        slots = memory;
    }

    uint64_t index = address >> ADDRESS_SHIFT;
    return &slots[(index + (index >> SLOT_BITS) * SLOTS_BETWEEN_STARTS) % SLOT_COUNT];
}

struct known_object *object_table_find(uint64_t address)
{
    struct known_object *slot = slot_for(address);

    return slot && slot->id && slot->address == address ? slot : NULL;
}

void object_table_put(struct known_object object)
{
    struct known_object *slot = slot_for(object.address);

    if (slot)
        *slot = object;
}

const struct known_object *object_table_move(uint64_t from, uint64_t to)
{
    struct known_object *source = object_table_find(from);

    if (source) {
        struct known_object object = *source;
        object.address = to;
        source->id = 0;
        object_table_put(object);
    }

    struct known_object *destination = object_table_find(to);
    if (destination && !source) {
        destination->id = 0;
        return NULL;
    }

    return destination;
}
