/*
 * Engines do not say when code dies, so code stays in the map until something else takes one of
 * its addresses. Moved code also stays at its old place: stacks point there until the collector
 * has updated them.
 *
 * Callers cache what they find, so whatever removes a range must pass the result to start_epoch().
 */
#include "code/address_map.h"

#include "code/range_map.h"

#define REGION_BITS 15
#define REGION_COUNT 256

struct address_map {
    uint32_t epoch;
    uint32_t region_epochs[REGION_COUNT]; /* each is shared by regions far apart */
    struct range_map *executable;
    struct range_map *binaries;
    struct range_map *code;
    struct range_map *ambiguous;
    bool met_ambiguity;
};

static const struct span everywhere = {0, UINT64_MAX};

/* Epochs are unique across maps, so that one cache can serve them all. */
static uint32_t new_epoch(void)
{
    static uint32_t latest;

    return ++latest;
}

static void start_epoch(struct address_map *map, struct span changed)
{
    if (!changed.end)
        return;

    uint64_t first = changed.start >> REGION_BITS;
    uint64_t last = MIN((changed.end - 1) >> REGION_BITS, first + REGION_COUNT - 1);

    map->epoch = new_epoch();
    for (uint64_t region = first; region <= last; region++)
        map->region_epochs[region % REGION_COUNT] = map->epoch;
}

struct address_map *address_map_new(const struct address_map *parent)
{
    struct address_map *map = g_new0(struct address_map, 1);

    map->binaries = parent ? range_map_copy(parent->binaries) : range_map_new(OVERLAP_CUTS);
    map->executable = parent ? range_map_copy(parent->executable) : range_map_new(OVERLAP_CUTS);
    map->code = range_map_new(OVERLAP_EVICTS);
    map->ambiguous = range_map_new(OVERLAP_CUTS);
    start_epoch(map, everywhere);
    return map;
}

void address_map_free(struct address_map *map)
{
    range_map_free(map->ambiguous);
    range_map_free(map->code);
    range_map_free(map->binaries);
    range_map_free(map->executable);
    g_free(map);
}

void address_map_add_mapping(struct address_map *map, const struct mapping_event *mapping,
                             struct binary *binary)
{
    uint64_t start = mapping->start;
    uint64_t end = start + MIN(mapping->size, UINT64_MAX - start);

    if (mapping->executable)
        range_map_insert(map->executable, (struct range){.start = start, .end = end});

    /* Anonymous memory is reported again whenever it turns executable, with its code alive. */
    if (binary) {
        struct range range = {start, end, start - mapping->file_offset, binary};

        start_epoch(map, range_map_clear(map->code, start, end));
        start_epoch(map, range_map_insert(map->binaries, range));
    } else {
        start_epoch(map, range_map_clear(map->binaries, start, end));
    }
}

bool address_map_is_executable(const struct address_map *map, uint64_t address)
{
    return range_map_find(map->executable, address) != NULL;
}

void address_map_forget_code(struct address_map *map)
{
    range_map_clear(map->code, 0, UINT64_MAX);
    range_map_clear(map->ambiguous, 0, UINT64_MAX);
    start_epoch(map, everywhere);
}

static void place_code(struct address_map *map, uint64_t address, struct code *code)
{
    uint64_t start = code->origin == CODE_BYTECODE ? address + BYTECODE_OFFSET_UNKNOWN : address;
    struct range range = {start, address + code->size, address, code};

    code->latest_address = address;
    start_epoch(map, range_map_insert(map->code, range));
}

/* Tells whether new code may have these addresses, and if so takes them from any binary. */
static bool claim(struct address_map *map, bool is_old, uint64_t start, uint64_t end)
{
    if (!range_map_find_overlap(map->binaries, start, end))
        return true;

    /* The binary was there when the recording began, so older code in its place is dead. */
    if (is_old)
        return false;

    /* Recordings do not tell of munmap. */
    start_epoch(map, range_map_clear(map->binaries, start, end));
    return true;
}

void address_map_add_code(struct address_map *map, const struct change *change, bool is_old)
{
    struct code *code = change->add.code;
    uint64_t address = change->add.address;

    /* Builtins are part of a binary, which may be mapped twice. */
    if (code->origin == CODE_GENERATED && code->kind == SIDE_CODE_OTHER) {
        const struct range *mapping = range_map_find(map->binaries, address);

        if (mapping) {
            binary_add_code(mapping->value, address - mapping->origin, code);
            start_epoch(map, everywhere);
            return;
        }
    }

    if (claim(map, is_old, address, address + code->size))
        place_code(map, address, code);
}

void address_map_move_code(struct address_map *map, const struct change *change, bool is_old)
{
    const struct range *old = range_map_find(map->code, change->move.old_address);
    struct code *code = old && old->origin == change->move.old_address ? old->value : NULL;
    uint64_t address = change->move.new_address;
    uint64_t end = address + change->move.size;

    /* Something that was never announced has taken the place of dead code. */
    if (code && code->size != change->move.size)
        code = NULL;

    if (!claim(map, is_old, address, end))
        return;

    if (code)
        place_code(map, address, code);
    else
        start_epoch(map, range_map_clear(map->code, address, end));
}

void address_map_note_ambiguity(struct address_map *map, uint64_t start, uint64_t size,
                                struct bytes name)
{
    for (const struct range *old; (old = range_map_find_overlap(map->code, start, start + size));) {
        struct range range = *old;
        const struct code *code = range.value;
        bool is_repeat =
            range.start == start && code->size == size && bytes_equal(code->name, name);

        start_epoch(map, range_map_clear(map->code, range.start, range.end));
        if (!is_repeat)
            range_map_insert(map->ambiguous, range);
    }
}

bool address_map_met_ambiguity(const struct address_map *map)
{
    return map->met_ambiguity;
}

struct code *address_map_find_code(struct address_map *map, uint64_t address, int64_t *offset)
{
    const struct range *range = range_map_find(map->binaries, address);

    if (range) {
        range_mark_used(range);
        return binary_find_code(range->value, address - range->origin, (uint64_t *)offset);
    }

    if (range_map_find(map->ambiguous, address)) {
        map->met_ambiguity = true;
        return NULL;
    }

    range = range_map_find(map->code, address);
    if (!range)
        return NULL;

    range_mark_used(range);
    *offset = (int64_t)(address - range->origin);
    return range->value;
}

uint64_t address_map_code_address(const struct address_map *map, const struct code *code)
{
    const struct range *range = range_map_find(map->code, code->latest_address);

    return range && range->value == code ? range->origin : 0;
}

uint32_t address_map_epoch_at(const struct address_map *map, uint64_t address)
{
    return map->region_epochs[(address >> REGION_BITS) % REGION_COUNT];
}

uint32_t address_map_epoch(const struct address_map *map)
{
    return map->epoch;
}

struct code *address_map_generated_code(const struct address_map *map, uint64_t address)
{
    const struct range *range = range_map_find(map->code, address);

    return range ? range->value : NULL;
}
