#include "agent/records.h"

#include <unistd.h>

#include "agent/dump.h"
#include "agent/log.h"
#include "agent/object_table.h"
#include "agent/spool.h"

static uint32_t last_id;
static uint32_t isolate_count;

uint32_t record_isolate(void)
{
    struct side_isolate *record = log_begin(SIDE_ISOLATE, sizeof *record, 0);

    if (record) {
        record->index = isolate_count;
        record->tid = (uint32_t)gettid();
        log_commit();

        /* A recording gives the marker this thread's id as seen from outside a PID namespace. */
        log_plant_marker();
    }

    return isolate_count++;
}

void record_opcodes(struct span names, struct span sizes)
{
    struct side_opcodes *record = log_begin(SIDE_OPCODES, sizeof *record, names.size + sizes.size);
    if (!record)
        return;

    log_copy_blob(&record->names, names);
    log_copy_blob(&record->sizes, sizes);
    log_commit();
}

static bool spool_source(const struct script_description *script, uint64_t *offset)
{
    static bool has_noted_loss;
    struct span text = {script->source.units, script->source.length * script->source.unit_size};

    if (!text.size || !spool_is_open())
        return false;
    if (spool_add(text, script->name.size > 0, offset))
        return true;

    if (!has_noted_loss)
        log_note("Some scripts could not be copied (%m), so their source is kept only if it is in "
                 "a file that has not changed.");
    has_noted_loss = true;
    return false;
}

uint32_t record_script(const struct script_description *script)
{
    size_t ends_size = script->line_count * sizeof(uint32_t);
    struct script_source source = script->source;

    /* This may log a note, so it comes before the record is begun. */
    uint64_t spool_offset = 0;
    bool is_spooled = spool_source(script, &spool_offset);

    struct side_script *record = log_begin(SIDE_SCRIPT, sizeof *record,
                                           script->name.size + script->source_url.size + ends_size);
    if (!record)
        return 0;

    record->id = ++last_id;
    record->isolate = script->isolate;
    record->engine_id = script->engine_id;
    record->line_offset = script->line_offset;
    record->column_offset = script->column_offset;
    record->length = (uint32_t)source.length;
    record->fingerprint = script_source_fingerprint(source);
    record->spool_offset = spool_offset;
    record->spool_unit_size = is_spooled ? (uint32_t)source.unit_size : 0;
    log_copy_blob(&record->name, script->name);
    log_copy_blob(&record->source_url, script->source_url);
    if (script->line_count)
        script->copy_line_ends(log_add_blob(&record->line_ends, ends_size), script->line_ends,
                               script->line_count);

    log_commit();
    return last_id;
}

uint32_t record_bytecode(const struct bytecode_description *bytecode)
{
    size_t blobs_size = bytecode->name.size + bytecode->bytes.size + bytecode->positions.size;

    struct side_bytecode *record = log_begin(SIDE_BYTECODE, sizeof *record, blobs_size);
    if (!record)
        return 0;

    record->id = ++last_id;
    record->script = bytecode->script;
    record->address = bytecode->address ? bytecode->address : (uintptr_t)bytecode->bytes.data;
    log_copy_blob(&record->name, bytecode->name);
    log_copy_blob(&record->bytes, bytecode->bytes);
    log_copy_blob(&record->positions, bytecode->positions);

    log_commit();
    return last_id;
}

uint32_t record_code(const struct code_description *code)
{
    size_t blobs_size =
        code->name.size + code->positions.size + code->inlinings.size + code->debug_info.size;

    struct side_code *record = log_begin(SIDE_CODE, sizeof *record, blobs_size);
    if (!record)
        return 0;

    record->id = ++last_id;
    record->kind = code->kind;
    record->script = code->script;
    record->bytecode = code->bytecode;
    record->address = (uintptr_t)code->instructions.data;
    record->size = code->instructions.size;
    record->start_time = code->start_time;
    record->dump_offset = dump_load(
        code->start_time ? code->start_time : log_time(), last_id, code->name, record->address,
        (struct span){code->copy ? code->copy : code->instructions.data, code->instructions.size});
    log_copy_blob(&record->name, code->name);
    log_copy_blob(&record->positions, code->positions);
    log_copy_blob(&record->inlinings, code->inlinings);
    log_copy_blob(&record->debug_info, code->debug_info);
    log_commit();

    object_table_put((struct known_object){
        .address = (uintptr_t)code->instructions.data,
        .is_machine_code = true,
        .id = last_id,
        .fingerprint = (uint32_t)code->instructions.size,
    });
    return last_id;
}

void record_origins(uint64_t address, uint64_t bytecode_address, struct span positions,
                    struct span inlinings)
{
    struct side_origins *record =
        log_begin(SIDE_ORIGINS, sizeof *record, positions.size + inlinings.size);
    if (!record)
        return;

    record->address = address;
    record->bytecode_address = bytecode_address;
    log_copy_blob(&record->positions, positions);
    log_copy_blob(&record->inlinings, inlinings);
    log_commit();
}

void record_move(uint64_t from, uint64_t to, uint64_t size)
{
    struct side_move *record = log_begin(SIDE_MOVE, sizeof *record, 0);
    if (!record)
        return;

    record->old_address = from;
    record->new_address = to;
    record->size = size;
    log_commit();

    const struct known_object *object = object_table_move(from, to);
    if (object && object->is_machine_code && object->fingerprint == size)
        dump_move(log_time(), object->id, from, to, size);
}

void record_gc(uint32_t isolate, enum side_gc_kind kind, uint64_t start_time)
{
    struct side_gc *record = log_begin(SIDE_GC, sizeof *record, 0);
    if (!record)
        return;

    record->start_time = start_time;
    record->isolate = isolate;
    record->kind = kind;
    log_commit();

    if (kind == SIDE_GC_MAJOR)
        log_plant_marker();
}

void record_deopt(uint64_t exit_address, enum side_deopt_kind kind, uint64_t position,
                  struct span reason)
{
    struct side_deopt *record = log_begin(SIDE_DEOPT, sizeof *record, reason.size);
    if (!record)
        return;

    record->exit_address = exit_address;
    record->kind = kind;
    record->position = position;
    log_copy_blob(&record->reason, reason);
    log_commit();
}

void record_deopts_off(void)
{
    if (log_begin(SIDE_DEOPTS_OFF, sizeof(struct side_record), 0))
        log_commit();
}
