/* A side log, with its valid jitdump at hand: replayed, located and searched for frames. */
#include "fuzz.h"
#include "replay.h"

#include "base/x86_64.h"
#include "engines/engine.h"
#include "format/jsc_listing.h"
#include "output/log_text.h"

#define WORKLOAD_NAME "all-tiers.js"
#define TEXT_WIDTH 100
#define KEPT_OF_OTHER_TYPES 4

#define OFFSETS_PER_BYTECODE 6
#define STACK_ADDRESS 0x7000
#define HEAP_OBJECT_TAG 1
#define SMI_SHIFT 32

/* A real log is mostly Node's own code. A seed keeps the workload's, under new ids. */
struct excerpt {
    GArray *new_ids; /* by old id; 0 for what was left out */
    uint32_t last_id;
    unsigned kept[SIDE_GC + 1];
};

static bool renumber(const struct excerpt *excerpt, uint32_t *id)
{
    *id = *id < excerpt->new_ids->len ? g_array_index(excerpt->new_ids, uint32_t, *id) : 0;
    return *id != 0;
}

static bool keep_object(struct excerpt *excerpt, uint32_t *id, bool is_wanted)
{
    *id = is_wanted ? ++excerpt->last_id : 0;
    g_array_append_vals(excerpt->new_ids, id, 1);
    return is_wanted;
}

static bool keep_code(struct excerpt *excerpt, struct side_code *code)
{
    struct side_inlining *inlinings = (void *)((char *)code + code->inlinings.offset);

    for (size_t i = 0; i < code->inlinings.size / sizeof *inlinings; i++)
        renumber(excerpt, &inlinings[i].bytecode);
    renumber(excerpt, &code->bytecode);
    return keep_object(excerpt, &code->id, renumber(excerpt, &code->script));
}

static bool keep_record(struct excerpt *excerpt, struct side_record *record)
{
    struct side_bytecode *bytecode = (struct side_bytecode *)record;

    switch (record->type) {
    case SIDE_SCRIPT:
        return keep_object(excerpt, &((struct side_script *)record)->id,
                           memmem(record, record->size, WORKLOAD_NAME, strlen(WORKLOAD_NAME)));
    case SIDE_BYTECODE:
        return keep_object(excerpt, &bytecode->id, renumber(excerpt, &bytecode->script));
    case SIDE_CODE:
        return keep_code(excerpt, (struct side_code *)record);
    default:
        return record->type > SIDE_GC || excerpt->kept[record->type]++ < KEPT_OF_OTHER_TYPES;
    }
}

#define BLOB_OF(whole, field)                                                                      \
    {                                                                                              \
        offsetof(__typeof__(whole), field), sizeof(whole).field                                    \
    }

/* JavaScriptCore's records for a function that is inlined into itself. They take two ids. */
static void add_jsc_records(GByteArray *bytes, uint32_t id, uint64_t time)
{
    uint64_t address = jsc_bytecode_address(STACK_ADDRESS);

    struct {
        struct side_bytecode fields;
        char name[19], opcodes[10];
        uint8_t bytes[4];
    } bytecode = {{.record = {sizeof bytecode, SIDE_BYTECODE, time},
                   .id = id,
                   .address = address,
                   .name = BLOB_OF(bytecode, name),
                   .bytes = BLOB_OF(bytecode, bytes),
                   .positions = BLOB_OF(bytecode, opcodes)},
                  "JSC-LLInt: f#AbCdEf",
                  "enter\nret\n",
                  {1, 2}};
    struct {
        struct side_origins fields;
        struct jsc_position positions[2];
        struct side_origin_inlining inlining;
    } origins = {{{sizeof origins, SIDE_ORIGINS, time},
                  STACK_ADDRESS,
                  address,
                  BLOB_OF(origins, positions),
                  BLOB_OF(origins, inlining)},
                 {{0, {JSC_OFFSET_ENTRY, 0}}, {2, {1, 1}}},
                 {1, address}};
    struct {
        struct side_code fields;
        char name[17];
    } code = {{.record = {sizeof code, SIDE_CODE, time},
               .id = id + 1,
               .address = STACK_ADDRESS,
               .size = 8,
               .name = BLOB_OF(code, name)},
              "JSC-DFG: f#AbCdEf"};

    g_byte_array_append(bytes, (const uint8_t *)&bytecode, sizeof bytecode);
    g_byte_array_append(bytes, (const uint8_t *)&origins, sizeof origins);
    g_byte_array_append(bytes, (const uint8_t *)&code, sizeof code);
}

static void add_excerpt(const char *path G_GNUC_UNUSED, struct bytes log)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(GArray) new_ids = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    struct excerpt excerpt = {.new_ids = g_array_set_size(new_ids, 1)};
    uint32_t offset = ((const struct side_log_header *)log.data)->size;

    g_byte_array_append(bytes, log.data, offset);
    for (uint32_t size; offset < log.size && (size = *(const uint32_t *)(log.data + offset));
         offset += size) {
        g_autofree struct side_record *record = g_memdup2(log.data + offset, size);

        if (keep_record(&excerpt, record))
            g_byte_array_append(bytes, (const uint8_t *)record, size);
    }

    g_assert_true(excerpt.last_id > 0);
    add_jsc_records(bytes, excerpt.last_id + 1, ((const struct side_log_header *)log.data)->time);
    g_byte_array_append(bytes, (const uint8_t[SIDE_LOG_ALIGNMENT]){0}, SIDE_LOG_ALIGNMENT);
    fuzz_add_seed((struct bytes){bytes->data, bytes->len});
}

void fuzz_seed(void)
{
    fuzz_visit_files(SIDE_LOG_PREFIX "*" SIDE_LOG_SUFFIX, add_excerpt);
}

/* Shows the engine an interpreted frame at `offset`, as V8 would lay it out. */
static void find_frame(struct image *image, uint64_t address, uint64_t offset, struct code *stub)
{
    uint64_t bias = (uint64_t)image_runtime(image)->bytecode_header_size - HEAP_OBJECT_TAG;
    uint64_t registers[] = {offset + bias, address - bias};
    uint64_t slots[] = {(offset + bias) << SMI_SHIFT, address - bias, 0, 0, HEAP_OBJECT_TAG};
    struct thread_state state = {
        .register_mask = 1U << REGISTER_R9 | 1U << REGISTER_R12,
        .registers = {(const uint8_t *)registers, sizeof registers},
        .stack_address = STACK_ADDRESS,
        .stack = {(const uint8_t *)slots, sizeof slots},
    };
    const struct code_info *info = code_info(stub);
    struct interpreted_frame frame = {
        .image = image,
        .state = &state,
        .frame_pointer = STACK_ADDRESS + sizeof slots,
        .handler = info->role == ROLE_HANDLER ? stub : NULL,
        .is_innermost = offset % 2,
    };

    info->engine->find_bytecode(&frame);
    if (info->borrows_frame)
        info->engine->find_frame_owner(&frame, stub);
}

static void find_frames(struct image *image, const GArray *addresses)
{
    static const char *const names[] = {"BytecodeHandler:Ldar", "BytecodeHandler:Wide",
                                        "BytecodeHandler:Star0", "Builtin:BaselineLeaveFrame"};

    for (size_t n = 0; n < G_N_ELEMENTS(names); n++) {
        struct code stub = {.origin = CODE_GENERATED, .name = bytes_of_string(names[n]), .size = 1};

        for (guint i = 0; i < addresses->len; i++) {
            uint64_t address = g_array_index(addresses, uint64_t, i);
            int64_t start = 0;
            const struct code *code =
                address_map_find_code(image_addresses(image), address, &start);

            if (!code || code->origin != CODE_BYTECODE)
                continue;
            for (uint64_t at = 0; at <= code->size; at += code->size / OFFSETS_PER_BYTECODE + 1)
                find_frame(image, address, at, &stub);
        }
        code_clear(&stub);
    }
}

static void replay_in_image(struct side_log *log, const GArray *addresses, bool in_namespace)
{
    const struct side_log_header *header = side_log_header(log);
    struct marker marker = {.log_id = header->id, .time = header->time & CLOCK_MARKER_TIME_MASK};
    struct image *image = image_new(header->pid + in_namespace, NULL);

    image_set_log(image, header->id, log);
    image_see_marker(image, &marker, header->time);
    image_see_marker_thread(image, header->pid);
    image_advance(image, header->time + UINT32_MAX * UINT64_C(1000));

    replay_find(image, addresses);
    find_frames(image, addresses);
    image_isolate_index(image, header->pid);
    image_free(image);
}

void fuzz_run(struct bytes input)
{
    const char *path = fuzz_file(input);
    struct warnings *warnings = warnings_new();
    struct log_summary summary;

    if (log_summary_read(path, &summary, warnings, NULL)) {
        write_log_text(path, &summary, TEXT_WIDTH, fuzz_sink());

        g_autoptr(GArray) addresses =
            replay_feed(side_log_feed(side_log_open(path, false, warnings, NULL)));
        replay_in_image(side_log_open(path, false, warnings, NULL), addresses, addresses->len % 2);
    }

    warnings_free(warnings);
}
