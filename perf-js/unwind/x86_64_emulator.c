#include "unwind/x86_64_emulator.h"

#include "base/x86_64.h"

#include <Zydis/Zydis.h>
#include <limits.h>
#include <stdlib.h>

/* No frame is this large, and offsets below it cannot overflow. */
#define MAX_STACK_DISTANCE (1 << 28)

/* The destination and the source are all that matter. */
#define OPERAND_COUNT 2

static const struct value unknown = {.kind = VALUE_UNKNOWN};
static const struct value first_fp = {.kind = VALUE_REGISTER, .number = EMULATOR_FP};

static bool decode(struct bytes bytes, ZydisDecoderContext *context,
                   ZydisDecodedInstruction *instruction, ZydisDecoder *decoder)
{
    ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return bytes.size && ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(decoder, context, bytes.data,
                                                                    bytes.size, instruction));
}

bool is_call_instruction(struct bytes bytes)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;

    return decode(bytes, NULL, &instruction, &decoder) && instruction.length == bytes.size &&
           instruction.mnemonic == ZYDIS_MNEMONIC_CALL;
}

int emulator_register_to_perf(int number)
{
    static const uint8_t first_eight[] = {REGISTER_AX, REGISTER_CX, REGISTER_DX, REGISTER_BX,
                                          REGISTER_SP, REGISTER_FP, REGISTER_SI, REGISTER_DI};
    const int count = sizeof first_eight;

    return number < count ? first_eight[number] : REGISTER_R8 + number - count;
}

void emulator_start(struct emulator *emulator, size_t offset)
{
    *emulator = (struct emulator){.offset = offset};
    for (int i = 0; i < EMULATOR_REGISTER_COUNT; i++)
        emulator->registers[i] = (struct value){.kind = VALUE_REGISTER, .number = i};
    emulator->registers[EMULATOR_SP] = (struct value){.kind = VALUE_ADDRESS};
}

static struct value add(struct value value, int64_t amount)
{
    if (value.kind != VALUE_ADDRESS || amount > MAX_STACK_DISTANCE ||
        amount < -MAX_STACK_DISTANCE || llabs(value.number + amount) > MAX_STACK_DISTANCE)
        return unknown;

    value.number += (int32_t)amount;
    return value;
}

static struct value load(const struct emulator *emulator, struct value address)
{
    if (address.kind != VALUE_ADDRESS)
        return unknown;

    for (unsigned age = 1; age <= emulator->store_count && age <= EMULATOR_SLOT_COUNT; age++) {
        unsigned i = (emulator->store_count - age) % EMULATOR_SLOT_COUNT;

        if (values_equal(emulator->slots[i].address, address))
            return emulator->slots[i].content;
    }

    /* What was below sp at the start means nothing. */
    if (address.base != 0 || address.number < 0)
        return unknown;
    return (struct value){.kind = VALUE_SLOT, .number = address.number};
}

static void store(struct emulator *emulator, struct value address, struct value content)
{
    if (address.kind != VALUE_ADDRESS)
        return;

    unsigned i = emulator->store_count++ % EMULATOR_SLOT_COUNT;
    emulator->slots[i].address = address;
    emulator->slots[i].content = content;
}

struct value emulator_stack_word(const struct emulator *emulator, int32_t offset)
{
    return load(emulator, add(emulator->registers[EMULATOR_SP], offset));
}

static void set_register(struct emulator *emulator, int number, struct value value)
{
    if (number == EMULATOR_SP && value.kind != VALUE_ADDRESS)
        value = (struct value){.kind = VALUE_ADDRESS, .base = ++emulator->last_base};
    emulator->registers[number] = value;
}

static void move_sp(struct emulator *emulator, int amount)
{
    set_register(emulator, EMULATOR_SP, add(emulator->registers[EMULATOR_SP], amount));
}

/* The number of a 64-bit general register, or -1. */
static int register_number(ZydisRegister name)
{
    return name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15
               ? (int)(name - ZYDIS_REGISTER_RAX)
               : -1;
}

static struct value register_value(const struct emulator *emulator, ZydisRegister name)
{
    int number = register_number(name);

    return number < 0 ? unknown : emulator->registers[number];
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister name)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == name;
}

static struct value address_of(const struct emulator *emulator, const ZydisDecodedOperand *operand)
{
    if (operand->mem.index != ZYDIS_REGISTER_NONE)
        return unknown;
    return add(register_value(emulator, operand->mem.base), operand->mem.disp.value);
}

static struct value read_operand(const struct emulator *emulator,
                                 const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return register_value(emulator, operand->reg.value);
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->size != WORD_SIZE * CHAR_BIT)
        return unknown;

    if (values_equal(register_value(emulator, operand->mem.base), first_fp) &&
        operand->mem.index == ZYDIS_REGISTER_NONE && operand->mem.disp.value == 0)
        return (struct value){.kind = VALUE_SAVED_FP};
    return load(emulator, address_of(emulator, operand));
}

/* A loop that moves the return address and the arguments stores to [sp + index * 8]. */
static bool may_overwrite_top(const struct emulator *emulator, const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.disp.value == 0 &&
           operand->mem.index != ZYDIS_REGISTER_NONE &&
           values_equal(register_value(emulator, operand->mem.base),
                        emulator->registers[EMULATOR_SP]);
}

static void write_operand(struct emulator *emulator, const ZydisDecodedOperand *operand,
                          struct value value)
{
    if (may_overwrite_top(emulator, operand)) {
        set_register(emulator, EMULATOR_SP, unknown);
    } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        store(emulator, address_of(emulator, operand), value);
    } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        int number = register_number(
            ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value));

        if (number >= 0)
            set_register(emulator, number, value);
    }
}

static struct value pop(struct emulator *emulator)
{
    struct value value = emulator_stack_word(emulator, 0);

    move_sp(emulator, WORD_SIZE);
    return value;
}

static void push(struct emulator *emulator, struct value value)
{
    move_sp(emulator, -WORD_SIZE);
    store(emulator, emulator->registers[EMULATOR_SP], value);
}

/*
 * V8 jumps within its code through a table, `jmp [table + index * 8]`, or to an offset from a
 * base, `add target, base; jmp target`. Switches use both, and regular expressions backtrack with
 * the second. The bytes are read backwards because a run may start at the jump.
 */
static bool is_switch(struct bytes code, size_t offset, const ZydisDecodedOperand *target)
{
    enum {
        ADD_LENGTH = 3,
        REX_W = 0x48,
        REX_W_MASK = 0xf8,
        ADD_TO_REGISTER = 0x03,
        DIRECT = 0xc0
    };

    if (target->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return target->mem.index != ZYDIS_REGISTER_NONE && target->mem.disp.value == 0;

    struct reader before = reader_at(code, offset - ADD_LENGTH);
    return (reader_u8(&before) & REX_W_MASK) == REX_W && reader_u8(&before) == ADD_TO_REGISTER &&
           reader_u8(&before) >= DIRECT;
}

/* Runs an instruction that writes to its first operand. */
static enum effect assign(struct emulator *emulator, ZydisMnemonic mnemonic,
                          const ZydisDecodedOperand *to, const ZydisDecodedOperand *from)
{
    struct value value = unknown;
    bool from_fp = false;

    if (mnemonic == ZYDIS_MNEMONIC_MOV) {
        value = read_operand(emulator, from);
        from_fp = is_register(from, ZYDIS_REGISTER_RBP);
    } else if (mnemonic == ZYDIS_MNEMONIC_LEA) {
        value = address_of(emulator, from);
        from_fp = from->mem.base == ZYDIS_REGISTER_RBP;
    } else if (mnemonic == ZYDIS_MNEMONIC_POP) {
        value = pop(emulator);
    } else if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && mnemonic == ZYDIS_MNEMONIC_ADD) {
        value = add(read_operand(emulator, to), from->imm.value.s);
    } else if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && mnemonic == ZYDIS_MNEMONIC_SUB) {
        value = add(read_operand(emulator, to), -from->imm.value.s);
    }
    write_operand(emulator, to, value);

    if (is_register(to, ZYDIS_REGISTER_RSP))
        return from_fp ? EFFECT_LEAVE_FRAME : EFFECT_NEXT;
    if (!is_register(to, ZYDIS_REGISTER_RBP) || values_equal(value, first_fp))
        return EFFECT_NEXT;
    if (values_equal(value, emulator->registers[EMULATOR_SP]))
        return EFFECT_ENTER_FRAME;
    return mnemonic == ZYDIS_MNEMONIC_POP || value.kind == VALUE_SAVED_FP ? EFFECT_LEAVE_FRAME
                                                                          : EFFECT_STOP;
}

enum effect emulator_step(struct emulator *emulator, struct bytes code, size_t *target)
{
    size_t offset = emulator->offset;
    ZydisDecoder decoder;
    ZydisDecoderContext context;
    ZydisDecodedInstruction instruction;

    if (!decode(bytes_slice(code, offset, code.size - offset), &context, &instruction, &decoder))
        return EFFECT_STOP;
    emulator->offset += instruction.length;

    if (instruction.raw.imm[0].is_relative && instruction.mnemonic != ZYDIS_MNEMONIC_CALL) {
        *target = emulator->offset + instruction.raw.imm[0].value.u;
        return instruction.mnemonic == ZYDIS_MNEMONIC_JMP ? EFFECT_JUMP : EFFECT_BRANCH;
    }

    switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_NOP:
        return EFFECT_NEXT;
    case ZYDIS_MNEMONIC_CALL:
        return EFFECT_CALL;
    case ZYDIS_MNEMONIC_RET:
        return EFFECT_RETURN;
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        return EFFECT_STOP;
    case ZYDIS_MNEMONIC_LEAVE:
        set_register(emulator, EMULATOR_SP, emulator->registers[EMULATOR_FP]);
        set_register(emulator, EMULATOR_FP, pop(emulator));
        return EFFECT_LEAVE_FRAME;
    case ZYDIS_MNEMONIC_PUSHFQ:
        push(emulator, unknown);
        return EFFECT_NEXT;
    case ZYDIS_MNEMONIC_POPFQ:
        pop(emulator);
        return EFFECT_NEXT;
    default:
        break;
    }

    ZydisDecodedOperand operands[OPERAND_COUNT] = {0};
    uint8_t count = ZYAN_MIN(instruction.operand_count_visible, OPERAND_COUNT);

    if (count && !ZYAN_SUCCESS(
                     ZydisDecoderDecodeOperands(&decoder, &context, &instruction, operands, count)))
        return EFFECT_STOP;

    if (instruction.mnemonic == ZYDIS_MNEMONIC_JMP)
        return is_switch(code, offset, &operands[0]) ? EFFECT_SWITCH : EFFECT_INDIRECT_JUMP;

    if (instruction.mnemonic == ZYDIS_MNEMONIC_PUSH) {
        push(emulator, read_operand(emulator, &operands[0]));
    } else if (instruction.mnemonic == ZYDIS_MNEMONIC_XCHG) {
        struct value first = read_operand(emulator, &operands[0]);

        write_operand(emulator, &operands[0], read_operand(emulator, &operands[1]));
        write_operand(emulator, &operands[1], first);
    } else if (operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
        return assign(emulator, instruction.mnemonic, &operands[0], &operands[1]);
    }
    return EFFECT_NEXT;
}
