#include "engines/tier.h"

enum tier_kind {
    KIND_OTHER,
    KIND_INTERPRETER,
    KIND_BASELINE,
    KIND_OPTIMIZED,
};

static const struct {
    const char *name;
    enum tier_kind kind;
} tiers[TIER_COUNT] = {
    [TIER_IGNITION] = {"Ignition", KIND_INTERPRETER},
    [TIER_SPARKPLUG] = {"Sparkplug", KIND_BASELINE},
    [TIER_MAGLEV] = {"Maglev", KIND_OPTIMIZED},
    [TIER_TURBOFAN] = {"TurboFan", KIND_OPTIMIZED},
    [TIER_LLINT] = {"LLInt", KIND_INTERPRETER},
    [TIER_INTERPRETER] = {"Interpreter", KIND_INTERPRETER},
    [TIER_BASELINE] = {"Baseline", KIND_BASELINE},
    [TIER_DFG] = {"DFG", KIND_OPTIMIZED},
    [TIER_FTL] = {"FTL", KIND_OPTIMIZED},
    [TIER_ION] = {"Ion", KIND_OPTIMIZED},
    [TIER_WASM] = {"Wasm", KIND_OPTIMIZED},
    [TIER_BUILTIN] = {"Builtin", KIND_OTHER},
    [TIER_REGEXP] = {"RegExp", KIND_OTHER},
    [TIER_JIT] = {"JIT", KIND_OTHER},
    [TIER_HOST] = {"Host", KIND_OTHER},
    [TIER_GC] = {"GC", KIND_OTHER},
    [TIER_COMPILER] = {"Compiler", KIND_OTHER},
    [TIER_NATIVE] = {"C/C++", KIND_OTHER},
    [TIER_KERNEL] = {"Kernel", KIND_OTHER},
    [TIER_UNKNOWN] = {"Unknown", KIND_OTHER},
};

const char *tier_name(enum tier tier)
{
    return tiers[tier].name;
}

bool tier_runs_functions(enum tier tier)
{
    return tiers[tier].kind != KIND_OTHER;
}

bool tier_awaits_optimization(enum tier tier)
{
    return tiers[tier].kind == KIND_INTERPRETER || tiers[tier].kind == KIND_BASELINE;
}

bool tier_interprets(enum tier tier)
{
    return tiers[tier].kind == KIND_INTERPRETER;
}
