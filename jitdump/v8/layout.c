#include "v8/layout.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "agent/binary.h"

#define VERSION(major, minor) ((major)*100 + (minor))
#define FIRST_UNKNOWN_VERSION VERSION(15, 0)
#define TEXT_SIZE 160

struct v8_layout v8_layout;

/* What not every version has a constant for. A row holds until the next one. */
static const struct version {
    int since;
    int bytecode_positions;
    int code_data, code_positions, code_flags;
    int code_stream, stream_code;
} versions[] = {
    {VERSION(10, 0), 32, 16, 24, 48, LAYOUT_ABSENT, LAYOUT_ABSENT},
    {VERSION(11, 0), 32, 16, 24, 48, 32, 8},
    {VERSION(11, 4), 32, 8, 16, 40, 24, 8},
    {VERSION(12, 0), 24, 8, 16, 48, 32, 8},
};

enum need {
    REQUIRED,
    OPTIONAL, /* LAYOUT_ABSENT without the constant */
    OVERRIDE, /* the field has a value already, from the versions or from another spelling */
};

/* A constant's name includes a C++ type, so it changes when that does. */
static const struct constant {
    int *field;
    enum need need;
    const char *name;
} constants[] = {
#define CONSTANT(field, need, name)                                                                \
    {                                                                                              \
        &v8_layout.field, need, name                                                               \
    }
    CONSTANT(type.map, REQUIRED, "type_Map__MAP_TYPE"),
    CONSTANT(type.oddball, REQUIRED, "type_Oddball__ODDBALL_TYPE"),
    CONSTANT(type.hole, OPTIONAL, "type_Hole__HOLE_TYPE"),
    CONSTANT(type.byte_array, REQUIRED, "type_ByteArray__BYTE_ARRAY_TYPE"),
    CONSTANT(type.trusted_byte_array, OPTIONAL, "type_TrustedByteArray__TRUSTED_BYTE_ARRAY_TYPE"),
    CONSTANT(type.fixed_array, REQUIRED, "type_FixedArray__FIXED_ARRAY_TYPE"),
    CONSTANT(type.trusted_fixed_array, OPTIONAL,
             "type_TrustedFixedArray__TRUSTED_FIXED_ARRAY_TYPE"),
    CONSTANT(type.protected_fixed_array, OPTIONAL,
             "type_ProtectedFixedArray__PROTECTED_FIXED_ARRAY_TYPE"),
    CONSTANT(type.weak_fixed_array, REQUIRED, "type_WeakFixedArray__WEAK_FIXED_ARRAY_TYPE"),
    CONSTANT(type.trusted_weak_fixed_array, OPTIONAL,
             "type_TrustedWeakFixedArray__TRUSTED_WEAK_FIXED_ARRAY_TYPE"),
    CONSTANT(type.bytecode_array, REQUIRED, "type_BytecodeArray__BYTECODE_ARRAY_TYPE"),
    CONSTANT(type.interpreter_data, REQUIRED, "type_InterpreterData__INTERPRETER_DATA_TYPE"),
    CONSTANT(type.code, REQUIRED, "type_Code__CODE_TYPE"),
    CONSTANT(type.instruction_stream, OPTIONAL, "type_InstructionStream__INSTRUCTION_STREAM_TYPE"),
    CONSTANT(type.function, REQUIRED, "type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE"),
    CONSTANT(type.function_wrapper, OPTIONAL,
             "type_SharedFunctionInfoWrapper__SHARED_FUNCTION_INFO_WRAPPER_TYPE"),
    CONSTANT(type.debug_info, OPTIONAL, "type_DebugInfo__DEBUG_INFO_TYPE"),
    CONSTANT(type.script, REQUIRED, "type_Script__SCRIPT_TYPE"),
    CONSTANT(type.first_non_string, REQUIRED, "FirstNonstringType"),
    CONSTANT(map_instance_type, REQUIRED, "class_Map__instance_type__uint16_t"),
    CONSTANT(bytecode.header_size, REQUIRED, "class_BytecodeArray__data__uintptr_t"),
    CONSTANT(code.header_size, OPTIONAL, "class_Code__instruction_start__uintptr_t"),
    CONSTANT(code.header_size, OVERRIDE, "class_InstructionStream__instruction_start__uintptr_t"),
    CONSTANT(code.stream, OVERRIDE, "class_Code__instruction_stream__Tagged_InstructionStream_"),
    CONSTANT(code.flags, OVERRIDE, "class_Code__flags__uint32_t"),
    CONSTANT(code.kind_mask, REQUIRED, "CodeKindFieldMask"),
    CONSTANT(code.baseline_kind, REQUIRED, "CodeKindBaseline"),
    CONSTANT(code.data, OVERRIDE, "class_Code__deoptimization_data__FixedArray"),
    CONSTANT(code.positions, OVERRIDE, "class_Code__source_position_table__ByteArray"),
    CONSTANT(deopt.literals, OVERRIDE, "DeoptimizationDataLiteralArrayIndex"),
    CONSTANT(deopt.inlining_positions, OVERRIDE, "DeoptimizationDataInliningPositionsIndex"),
    CONSTANT(function.script, OVERRIDE,
             "class_SharedFunctionInfo__script_or_debug_info__HeapObject"),
    CONSTANT(function.script, OVERRIDE, "class_SharedFunctionInfo__script__Tagged_HeapObject_"),
    CONSTANT(script.source, REQUIRED, "class_Script__source__Object"),
    CONSTANT(script.name, REQUIRED, "class_Script__name__Object"),
    CONSTANT(script.line_ends, REQUIRED, "class_Script__line_ends__Object"),
    CONSTANT(string.length, REQUIRED, "class_String__length__int32_t"),
    CONSTANT(string.chars, REQUIRED, "class_SeqOneByteString__chars__char"),
    CONSTANT(string.first, REQUIRED, "class_ConsString__first__String"),
    CONSTANT(string.second, REQUIRED, "class_ConsString__second__String"),
    CONSTANT(string.actual, REQUIRED, "class_ThinString__actual__String"),
    CONSTANT(string.parent, REQUIRED, "class_SlicedString__parent__String"),
    CONSTANT(string.offset, REQUIRED, "class_SlicedString__offset__SMI"),
    CONSTANT(string.resource, REQUIRED, "class_ExternalString__resource__Object"),
#undef CONSTANT
};

static const int *find_constant(const char *name)
{
    char symbol[TEXT_SIZE];

    snprintf(symbol, sizeof symbol, "v8dbg_%s", name);
    return binary_find_export(symbol);
}

static const struct version *find_version(const char *text)
{
    char *end;
    long major = strtol(text, &end, 10);
    long number = VERSION(major, *end == '.' ? strtol(end + 1, NULL, 10) : 0);

    const struct version *found = NULL;
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
        if (number >= versions[i].since && number < FIRST_UNKNOWN_VERSION)
            found = &versions[i];
    }

    return found;
}

static const char *read_constants(void)
{
    static char problem[TEXT_SIZE];

    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++) {
        const struct constant *constant = &constants[i];
        const int *value = find_constant(constant->name);

        if (value) {
            *constant->field = *value;
        } else if (constant->need == OPTIONAL) {
            *constant->field = LAYOUT_ABSENT;
        } else if (constant->need == REQUIRED) {
            snprintf(problem, sizeof problem, "this V8 lacks the constant v8dbg_%s",
                     constant->name);
            return problem;
        }
    }

    return NULL;
}

const char *layout_init(const char *version_text)
{
    const struct version *version = find_version(version_text);
    if (!version)
        return "this version of V8 is not known";

    const int *tagged_size = find_constant("TaggedSize");
    if (tagged_size && *tagged_size != sizeof(uintptr_t))
        return "this V8 compresses its pointers";

    v8_layout = (struct v8_layout){
        .bytecode.positions = version->bytecode_positions,
        .code.stream = version->code_stream,
        .code.stream_code = version->stream_code,
        .code.flags = version->code_flags,
        .code.data = version->code_data,
        .code.positions = version->code_positions,
        /* The oldest versions have no constants for these, and agree on them. */
        .deopt = {.literals = 2, .inlining_positions = 7},
        .function.script = 32,
    };
    return read_constants();
}
