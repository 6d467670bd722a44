#include "engines/jsc/symbols.h"

#include "base/text.h"

/* Prefixes within the engine's namespace. It is enough to list the ways into each activity. */
static const struct {
    const char *prefix;
    enum activity activity;
} activities[] = {
    {"Heap::collect", ACTIVITY_GC},
    {"Heap::runCurrentPhase", ACTIVITY_GC},
    {"SlotVisitor::", ACTIVITY_GC},
    {"IncrementalSweeper::", ACTIVITY_GC},
    {"MarkedBlock::Handle::sweep", ACTIVITY_GC},

    {"Parser<", ACTIVITY_PARSER},
    {"Lexer<", ACTIVITY_PARSER},

    {"BytecodeGenerator::", ACTIVITY_COMPILER},
    {"JITPlan::", ACTIVITY_COMPILER},
    {"JIT::", ACTIVITY_COMPILER},
    {"DFG::Plan::", ACTIVITY_COMPILER},
    {"B3::", ACTIVITY_COMPILER},
    {"Yarr::jitCompile", ACTIVITY_COMPILER},
};

bool jsc_describe_symbol(struct bytes name, struct code_info *info)
{
    if (!text_take_prefix(&name, "JSC::"))
        return false;

    for (size_t i = 0; i < G_N_ELEMENTS(activities) && !info->activity; i++) {
        if (text_take_prefix(&name, activities[i].prefix))
            info->activity = activities[i].activity;
    }
    return true;
}
