#include "engines/v8/symbols.h"

#include "base/text.h"

#define V8_NAMESPACE "v8::internal::"

/* Prefixes within V8's namespace. It is enough to list the ways into each activity. */
static const struct {
    const char *prefix;
    enum activity activity;
} activities[] = {
    {"Heap::CollectGarbage", ACTIVITY_GC},
    {"Heap::CollectAll", ACTIVITY_GC},
    {"Heap::PerformGarbageCollection", ACTIVITY_GC},
    {"Heap::StartIncrementalMarking", ACTIVITY_GC},
    {"Heap::FinalizeIncrementalMarking", ACTIVITY_GC},
    {"Scavenge", ACTIVITY_GC},
    {"MarkCompactCollector::", ACTIVITY_GC},
    {"MinorMark", ACTIVITY_GC},
    {"MinorGCJob::", ACTIVITY_GC},
    {"IncrementalMarking", ACTIVITY_GC},
    {"ConcurrentMarking", ACTIVITY_GC},
    {"Sweeper::", ACTIVITY_GC},
    {"ArrayBufferSweeper::", ACTIVITY_GC},
    {"Evacuator::", ACTIVITY_GC},
    {"PageEvacuationJob::", ACTIVITY_GC},
    {"PointersUpdatingJob::", ACTIVITY_GC},
    {"ParallelClearingJob::", ACTIVITY_GC},
    {"MemoryAllocator::Unmapper::", ACTIVITY_GC},

    {"parsing::", ACTIVITY_PARSER},
    {"Parser::", ACTIVITY_PARSER},
    {"ParserBase<", ACTIVITY_PARSER},
    {"PreParser::", ACTIVITY_PARSER},
    {"Scanner::", ACTIVITY_PARSER},

    {"Compiler::", ACTIVITY_COMPILER},
    {"compiler::", ACTIVITY_COMPILER},
    {"maglev::", ACTIVITY_COMPILER},
    {"baseline::", ACTIVITY_COMPILER},
    {"interpreter::BytecodeGenerator::", ACTIVITY_COMPILER},
    {"OptimizedCompilationJob::", ACTIVITY_COMPILER},
    {"OptimizingCompile", ACTIVITY_COMPILER},
    {"BackgroundCompileTask::", ACTIVITY_COMPILER},
    {"CodeSerializer::", ACTIVITY_COMPILER},
    {"RegExpImpl::Compile", ACTIVITY_COMPILER},
    {"RegExpCompiler::", ACTIVITY_COMPILER},
    {"wasm::WasmCompilationUnit::", ACTIVITY_COMPILER},
    {"wasm::CompileLazy", ACTIVITY_COMPILER},
    {"wasm::(anonymous namespace)::ExecuteCompilationUnits", ACTIVITY_COMPILER},

    {"FunctionCallbackArguments::", ACTIVITY_HOST},
    {"PropertyCallbackArguments::", ACTIVITY_HOST},
    {"(anonymous namespace)::HandleApiCallHelper", ACTIVITY_HOST},
    {"Builtin_HandleApi", ACTIVITY_HOST},
};

/* The builtins that are not plain stubs, by prefix. */
static const struct {
    const char *prefix;
    enum code_role role;
    enum activity activity;
} special_builtins[] = {
    {"InterpreterEntryTrampoline", ROLE_TRAMPOLINE, ACTIVITY_NONE},
    {"CEntry", ROLE_NATIVE_CALL, ACTIVITY_NONE},
    {"WasmCEntry", ROLE_NATIVE_CALL, ACTIVITY_NONE},
    {"CallApiCallback", ROLE_NATIVE_CALL, ACTIVITY_HOST},
    {"CallApiGetter", ROLE_NATIVE_CALL, ACTIVITY_HOST},
};

/* By any part of the name of a builtin, or of a function in V8's namespace. The first fit counts.
 */
static const struct {
    const char *part;
    enum trait trait;
} traits[] = {
    {"IC_Megamorphic", TRAIT_MEGAMORPHIC},
    {"ICTrampoline_Megamorphic", TRAIT_MEGAMORPHIC},
    {"NameDictionary", TRAIT_DICTIONARY},
    {"DeleteProperty", TRAIT_DICTIONARY},
    {"Keyed", TRAIT_NONE},
    {"IC_Miss", TRAIT_NONE},
    {"LoadIC", TRAIT_PROPERTY_CACHE},
    {"IrregexpInterpreter::", TRAIT_REGEXP},
};

static enum trait trait_of(struct bytes name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(traits) && name.size; i++) {
        if (memmem(name.data, name.size, traits[i].part, strlen(traits[i].part)))
            return traits[i].trait;
    }
    return TRAIT_NONE;
}

/* The opcode in a handler's name, which may also give the width of its operands. */
static const char *handled_opcode(struct bytes name)
{
    struct bytes plain = name;

    if (text_take_suffix(&plain, "ExtraWide") || text_take_suffix(&plain, "Wide"))
        text_take_suffix(&plain, ".");
    return text_intern(plain.size ? plain : name);
}

static void describe_builtin(struct bytes name, bool is_handler, struct code_info *info)
{
    struct bytes opcode = name;

    info->role = ROLE_STUB;
    info->tier = TIER_BUILTIN;
    info->trait = trait_of(name);

    if (text_take_suffix(&opcode, "Handler") || is_handler) {
        info->role = ROLE_HANDLER;
        info->opcode = handled_opcode(opcode);
    }

    for (size_t i = 0; i < G_N_ELEMENTS(special_builtins); i++) {
        struct bytes rest = name;

        if (text_take_prefix(&rest, special_builtins[i].prefix)) {
            info->role = special_builtins[i].role;
            info->activity = special_builtins[i].activity;
        }
    }

    if (info->role == ROLE_HANDLER || info->role == ROLE_TRAMPOLINE)
        info->tier = TIER_IGNITION;

    /* The frames that the deoptimiser writes return to these. */
    bool resumes_bytecode = text_take_prefix(&name, "InterpreterEnterAt") ||
                            text_take_prefix(&name, "BaselineOrInterpreterEnterAt");

    info->is_continuation = resumes_bytecode || text_take_prefix(&name, "ContinueTo");
    info->borrows_frame = resumes_bytecode || text_take_prefix(&name, "DeoptimizationEntry") ||
                          text_take_prefix(&name, "BaselineLeaveFrame");
}

bool v8_describe_symbol(struct bytes name, struct code_info *info)
{
    bool is_handler = text_take_prefix(&name, "BytecodeHandler:");

    if (is_handler || text_take_prefix(&name, "Builtins_") || text_take_prefix(&name, "Builtin:")) {
        describe_builtin(name, is_handler, info);
        return true;
    }

    /* Optimised code calls some of Node's bindings directly. */
    if (text_take_prefix(&name, "node::")) {
        info->activity = ACTIVITY_HOST;
        return true;
    }

    if (!text_take_prefix(&name, V8_NAMESPACE))
        return false;

    info->trait = trait_of(name);
    info->is_engine = true;
    info->calls_javascript = text_take_prefix(&name, "Execution::");

    for (size_t i = 0; i < G_N_ELEMENTS(activities) && !info->activity; i++) {
        if (text_take_prefix(&name, activities[i].prefix))
            info->activity = activities[i].activity;
    }
    return true;
}
