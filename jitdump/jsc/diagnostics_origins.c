#include "jsc/diagnostics_origins.h"

#include "agent/log.h"
#include "agent/records.h"

void origins_begin(struct origins *origins)
{
    buffer_empty(&origins->positions);
    buffer_empty(&origins->inlinings);
    *origins = (struct origins){
        .origin = {.offset = JSC_OFFSET_ENTRY},
        .positions = origins->positions,
        .inlinings = origins->inlinings,
    };
}

void origins_add(struct origins *origins, uint64_t start, uint64_t end)
{
    if (!origins->start)
        origins->start = origins->end = start;
    if (start < origins->end || end <= start || end - origins->start > UINT32_MAX)
        return;

    struct buffer *positions = &origins->positions;
    struct jsc_position position = {(uint32_t)(start - origins->start), origins->origin};
    bool continues_last =
        positions->size && memcmp(positions->data + positions->size - sizeof position.origin,
                                  &position.origin, sizeof position.origin) == 0;

    if (!continues_last)
        buffer_append(positions, &position, sizeof position);
    origins->end = end;
}

void origins_enter(struct origins *origins, uint64_t code_block, int32_t offset)
{
    struct jsc_origin call = {offset, origins->inlining};
    struct side_origin_inlining inlining = {.bytecode_address = jsc_bytecode_address(code_block)};

    memcpy(&inlining.call_position, &call, sizeof call);
    buffer_append(&origins->inlinings, &inlining, sizeof inlining);
    origins->inlining = (uint32_t)(origins->inlinings.size / sizeof inlining);
}

void origins_leave(struct origins *origins)
{
    const struct side_origin_inlining *inlinings = (const void *)origins->inlinings.data;
    struct jsc_origin call;

    if (origins->inlining) {
        memcpy(&call, &inlinings[origins->inlining - 1].call_position, sizeof call);
        origins->inlining = call.inlining;
    }
}

void origins_log(struct origins *origins)
{
    origins->origin = (struct jsc_origin){.offset = JSC_OFFSET_UNKNOWN};
    origins_add(origins, origins->end, origins->end + 1);

    if (!origins->start || origins->positions.has_failed || origins->inlinings.has_failed ||
        !log_lock())
        return;

    record_origins(origins->start, jsc_bytecode_address(origins->code_block),
                   buffer_bytes(&origins->positions), buffer_bytes(&origins->inlinings));
    log_unlock();
}

void origins_free(struct origins *origins)
{
    buffer_free(&origins->positions);
    buffer_free(&origins->inlinings);
}
