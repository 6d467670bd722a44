/*
 * Frame rules and both ways of finding a chain. An input is a `struct scene` and then instructions,
 * which are placed once for each kind of code.
 */
#include "fuzz.h"
#include "replay.h"

#include "base/x86_64.h"
#include "code/jitdump.h"
#include "unwind/frame_rules.h"
#include "unwind/unwind.h"

#define STACK_WORDS 32
#define CHAIN_LENGTH 6
#define OFFSETS_PER_CODE 8
#define LARGEST_SEED_CODE 2048
#define SEED_SPACING 16

#define CODE_ADDRESS 0x100000
#define CODE_SPACING 0x10000
#define STACK_ADDRESS 0x7000

static const char *const code_names[] = {
    "JS:*f /a.js:1:1",
    "JS:^f /a.js:1:1",
    "Builtin:InterpreterEntryTrampoline",
    "BytecodeHandler:Ldar",
    "Builtin:BaselineLeaveFrame",
    "Builtin:InterpreterEnterAtBytecode",
    "Builtin:CEntry_Return1_ArgvOnStack_NoBuiltinExit",
    "RegExp:a",
};

/* Random words would point at nothing. `place` chooses a piece of code, the stack, or neither. */
struct word {
    uint16_t place;
    uint16_t offset;
};

#define PLACE_STACK G_N_ELEMENTS(code_names)

struct scene {
    struct word registers[REGISTER_COUNT];
    struct word stack[STACK_WORDS];
    struct word chain[CHAIN_LENGTH];
};

static void add_scene(struct bytes instructions)
{
    g_autoptr(GByteArray) seed = g_byte_array_new();
    struct scene scene = {0};

    scene.registers[REGISTER_IP] = (struct word){0, instructions.size / 2};
    scene.registers[REGISTER_SP] = (struct word){PLACE_STACK, 0};
    scene.registers[REGISTER_FP] = (struct word){PLACE_STACK, 2};
    for (uint16_t i = 0; i < STACK_WORDS; i += 2) {
        scene.stack[i] = (struct word){PLACE_STACK, i + 2};
        scene.stack[i + 1] = (struct word){i / 2 % PLACE_STACK, i};
    }
    for (uint16_t i = 0; i < CHAIN_LENGTH; i++)
        scene.chain[i] = (struct word){i, i};

    g_byte_array_append(seed, (const uint8_t *)&scene, sizeof scene);
    g_byte_array_append(seed, instructions.data, instructions.size);
    fuzz_add_seed((struct bytes){seed->data, seed->len});
}

static void add_jitdump(const char *path, struct bytes content G_GNUC_UNUSED)
{
    struct warnings *warnings = warnings_new();
    bool is_monotonic = false;
    struct feed *feed = jitdump_open(path, false, &is_monotonic, warnings, NULL);
    unsigned count = 0;

    for (struct change change; feed->next(feed, &change);) {
        if (change.type == CHANGE_ADD && change.add.code->size <= LARGEST_SEED_CODE &&
            count++ % SEED_SPACING == 0)
            add_scene(change.add.code->instructions);
    }

    feed_free(feed);
    warnings_free(warnings);
}

void fuzz_seed(void)
{
    fuzz_visit_files("foreign/jit-*.dump", add_jitdump);
}

static void expand(const struct word *words, size_t count, uint64_t *values)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t place = words[i].place;
        uint64_t offset = words[i].offset;

        if (place < PLACE_STACK)
            values[i] = CODE_ADDRESS + place * CODE_SPACING + offset;
        else if (place == PLACE_STACK)
            values[i] = STACK_ADDRESS + offset * WORD_SIZE;
        else
            values[i] = (uint64_t)(int16_t)offset << (place % 64);
    }
}

static struct image *place_instructions(struct bytes instructions)
{
    GPtrArray *codes = g_ptr_array_new_with_free_func((GDestroyNotify)code_free);
    struct image *image = image_new(1, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(code_names); i++) {
        struct code code = {
            .origin = CODE_GENERATED,
            .name = bytes_of_string(code_names[i]),
            .instructions = instructions,
            .size = instructions.size,
            .latest_address = CODE_ADDRESS + i * CODE_SPACING,
        };

        g_ptr_array_add(codes, g_memdup2(&code, sizeof code));
    }

    image_set_foreign_feed(image, replay_feed_of(codes), TIMING_NONE, "input");
    return image;
}

static void walk_scene(const struct scene *scene, struct bytes instructions)
{
    uint64_t registers[REGISTER_COUNT];
    uint64_t stack[STACK_WORDS];
    uint64_t recorded[CHAIN_LENGTH];

    expand(scene->registers, REGISTER_COUNT, registers);
    expand(scene->stack, STACK_WORDS, stack);
    expand(scene->chain, CHAIN_LENGTH, recorded);

    struct sample_event sample = {
        .ip = registers[REGISTER_IP],
        .user_chain = {(const uint8_t *)recorded, sizeof recorded},
        .has_user_chain = true,
        .register_mask = (1U << REGISTER_COUNT) - 1,
        .registers = {(const uint8_t *)registers, sizeof registers},
        .stack = {(const uint8_t *)stack, sizeof stack},
    };
    struct image *image = place_instructions(instructions);
    struct site_table *sites = site_table_new();
    struct chain chain = {0};

    unwind_sample(sites, image, &sample, &chain);
    g_assert_true(chain.count > 0);

    sample.stack = (struct bytes){0};
    unwind_sample(sites, image, &sample, &chain);

    g_free(chain.entries);
    site_table_free(sites);
    image_free(image);
}

void fuzz_run(struct bytes input)
{
    struct reader reader = reader_of(input);
    struct scene scene;

    if (!reader_copy(&reader, &scene, sizeof scene))
        return;

    struct bytes instructions = reader_bytes(&reader, reader.left);

    for (size_t at = 0; at <= instructions.size; at += instructions.size / OFFSETS_PER_CODE + 1) {
        frame_rule_from_code(instructions, at);
        code_follows_call(instructions, at);
    }
    walk_scene(&scene, instructions);
}
