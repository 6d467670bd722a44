/* Tiers say where the CPU was. docs/reports.md gives their meanings. */
#pragma once

#include <stdbool.h>

/* Those that run functions come first. */
enum tier {
    TIER_IGNITION,
    TIER_SPARKPLUG,
    TIER_MAGLEV,
    TIER_TURBOFAN,
    TIER_LLINT,
    TIER_INTERPRETER,
    TIER_BASELINE,
    TIER_DFG,
    TIER_FTL,
    TIER_ION,
    TIER_WASM,
    TIER_BUILTIN,
    TIER_REGEXP,
    TIER_JIT,
    TIER_HOST,
    TIER_GC,
    TIER_COMPILER,
    TIER_NATIVE,
    TIER_KERNEL,
    TIER_UNKNOWN,
    TIER_COUNT,
};

#define FUNCTION_TIER_COUNT (TIER_WASM + 1)

const char *tier_name(enum tier tier);

/* Whether a function of the program can run in it. */
bool tier_runs_functions(enum tier tier);

/* Whether it is an interpreter or a baseline compiler, which hot functions should leave. */
bool tier_awaits_optimization(enum tier tier);

bool tier_interprets(enum tier tier);
