#include "engines/v8/bytecode.h"

#include "base/text.h"
#include "engines/engine.h"
#include "engines/v8/positions.h"
#include "engines/v8/v8.h"

#define OPCODE_WIDE 0
#define OPCODE_EXTRA_WIDE 1
#define OPERAND_WIDTHS 3
#define OPCODE_LIMIT 256
#define USUAL_INSTRUCTION_SIZE 3

static void split_names(struct bytes text, const char **names)
{
    for (size_t opcode = 0; opcode < OPCODE_LIMIT; opcode++)
        names[opcode] = text.size ? text_intern(text_take_line(&text)) : NULL;
}

/* The names by opcode. Processes of one binary have the same list, and share the table. */
static const char *const *opcode_names(const struct runtime *runtime)
{
    static GHashTable *tables;

    if (!tables)
        tables = g_hash_table_new(NULL, NULL);

    const char **names = g_hash_table_lookup(tables, runtime->opcode_names);
    if (!names) {
        names = g_new(const char *, OPCODE_LIMIT);
        split_names(bytes_of_string(runtime->opcode_names), names);
        g_hash_table_insert(tables, (gpointer)runtime->opcode_names, names);
    }
    return names;
}

/* Reads an opcode and its prefix. The width is 0 for operands of 1 byte, 1 for 2, and 2 for 4. */
static uint8_t read_opcode(struct reader *reader, unsigned *width)
{
    uint8_t opcode = reader_u8(reader);

    *width = opcode == OPCODE_WIDE ? 1 : opcode == OPCODE_EXTRA_WIDE ? 2 : 0;
    return *width ? reader_u8(reader) : opcode;
}

const char *v8_opcode_at(const struct code *code, int64_t offset)
{
    struct reader reader = reader_at(code->instructions, (uint64_t)offset);
    unsigned width = 0;
    uint8_t opcode = read_opcode(&reader, &width);

    return reader.failed ? NULL : opcode_names(code->runtime)[opcode];
}

/* The first operand is the distance back from the opcode. */
static int32_t loop_start(int32_t offset, unsigned width, struct bytes operands)
{
    struct reader reader = reader_of(operands);
    uint32_t distance = 0;

    reader_copy(&reader, &distance, (size_t)1 << width);
    return (int32_t)MAX((int64_t)offset + (width ? 1 : 0) - distance, 0);
}

static GArray *decode_instructions(const struct code *code)
{
    GArray *instructions = g_array_sized_new(FALSE, FALSE, sizeof(struct v8_instruction),
                                             code->instructions.size / USUAL_INSTRUCTION_SIZE);
    const char *const *names = opcode_names(code->runtime);
    const char *jump_loop = string_intern("JumpLoop");
    struct bytes sizes = code->runtime->opcode_sizes;
    size_t opcode_count = sizes.size / OPERAND_WIDTHS;
    struct reader reader = reader_of(code->instructions);

    while (reader.left) {
        int32_t offset = (int32_t)(code->instructions.size - reader.left);
        unsigned width = 0;
        uint8_t opcode = read_opcode(&reader, &width);
        size_t size = opcode < opcode_count ? sizes.data[width * opcode_count + opcode] : 0;
        struct bytes operands = reader_bytes(&reader, size - 1);

        if (reader.failed || !names[opcode])
            return g_array_set_size(instructions, 0);

        struct v8_instruction instruction = {
            .offset = offset,
            .loop_start = names[opcode] == jump_loop ? loop_start(offset, width, operands) : -1,
            .opcode = names[opcode],
        };
        g_array_append_val(instructions, instruction);
    }

    return instructions;
}

static void free_bytecode(gpointer data)
{
    struct v8_bytecode *bytecode = data;

    g_array_unref(bytecode->instructions);
    g_array_unref(bytecode->positions);
    g_clear_pointer(&bytecode->located, g_hash_table_unref);
    g_free(bytecode);
}

bool v8_owns(struct code *bytecode)
{
    return code_info(bytecode)->engine == &v8_engine;
}

static struct v8_bytecode *empty_bytecode(void)
{
    static struct v8_bytecode empty;

    if (!empty.instructions)
        empty = (struct v8_bytecode){g_array_new(FALSE, FALSE, sizeof(struct v8_instruction)),
                                     g_array_new(FALSE, FALSE, sizeof(struct v8_position)), NULL};
    return &empty;
}

struct v8_bytecode *v8_bytecode_of(struct code *code)
{
    struct code_info *info = code_info(code);

    if (!v8_owns(code))
        return empty_bytecode();

    if (!info->tables) {
        struct v8_bytecode bytecode = {decode_instructions(code), v8_positions_decode(code), NULL};

        info->tables = g_memdup2(&bytecode, sizeof bytecode);
        info->free_tables = free_bytecode;
    }
    return info->tables;
}

const struct v8_instruction *v8_instruction_at(struct code *code, int64_t offset)
{
    const GArray *instructions = v8_bytecode_of(code)->instructions;
    size_t low = 0;
    size_t high = instructions->len;

    if (!high || offset < 0 || offset >= (int64_t)code->size)
        return NULL;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (g_array_index(instructions, struct v8_instruction, middle).offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }

    return &g_array_index(instructions, struct v8_instruction, low - 1);
}

bool v8_opcode_is_move(const char *opcode)
{
    static const char *const moves[] = {
        "Ldar",    "Mov",      "LdaZero",    "LdaSmi",      "LdaUndefined", "LdaNull",
        "LdaTrue", "LdaFalse", "LdaTheHole", "LdaConstant", NULL,
    };

    return g_str_has_prefix(opcode, "Star") || g_strv_contains(moves, opcode);
}
