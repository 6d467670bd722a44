#include "engines/tier.h"

static const struct {
    const char *name;
    bool runs_functions;
} tiers[TIER_COUNT] = {
    [TIER_IGNITION] = {"Ignition", true},  [TIER_SPARKPLUG] = {"Sparkplug", true},
    [TIER_MAGLEV] = {"Maglev", true},      [TIER_TURBOFAN] = {"TurboFan", true},
    [TIER_WASM] = {"Wasm", true},          [TIER_BUILTIN] = {"Builtin", false},
    [TIER_REGEXP] = {"RegExp", false},     [TIER_HOST] = {"Host", false},
    [TIER_JIT] = {"JIT", false},           [TIER_GC] = {"GC", false},
    [TIER_COMPILER] = {"Compiler", false}, [TIER_NATIVE] = {"C/C++", false},
    [TIER_KERNEL] = {"Kernel", false},     [TIER_UNKNOWN] = {"Unknown", false},
};

const char *tier_name(enum tier tier)
{
    return tiers[tier].name;
}

bool tier_runs_functions(enum tier tier)
{
    return tiers[tier].runs_functions;
}
