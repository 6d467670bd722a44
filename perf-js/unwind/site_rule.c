#include "unwind/site_rule.h"

#include "engines/engine.h"
#include "unwind/frame_rules.h"

/* How far to read, in each direction, in a function whose bounds are not known. */
#define FRAGMENT_REACH UINT64_C(4096)

static struct frame_rule rule_of_kind(enum frame_rule_kind kind)
{
    return (struct frame_rule){.kind = kind, .frame_pointer_offset = FRAME_POINTER_UNTOUCHED};
}

/* A binary that ships without call-frame information, as Bun does, relies on frame pointers. */
static struct frame_rule rule_without_cfi(struct module *module, uint64_t address, bool is_caller)
{
    struct symbol around = {address - FRAGMENT_REACH, 2 * FRAGMENT_REACH, NULL};
    struct bytes fragment = module_code(module, &around);

    if (!fragment.size)
        return rule_of_kind(FRAME_UNKNOWN);
    if (is_caller)
        return rule_of_kind(FRAME_BUILT);
    return frame_rule_from_fragment(fragment, FRAGMENT_REACH);
}

static struct frame_rule native_rule(const struct site *site, bool is_caller)
{
    const char *name = site->info->name;
    Dwarf_CFI *cfi = module_cfi(site->code->module);
    uint64_t address = site->code->module_address + (uint64_t)site->offset;

    /* The dynamic loader's entry point has no call-frame information. */
    if (g_strcmp0(name, "_start") == 0 || g_strcmp0(name, "_dl_start_user") == 0)
        return rule_of_kind(FRAME_OUTERMOST);
    if (!cfi)
        return rule_without_cfi(site->code->module, address, is_caller);
    return frame_rule_from_cfi(cfi, address);
}

static struct frame_rule find_rule(const struct site *site, bool is_caller)
{
    const struct code_info *info = site->info;
    struct bytes instructions = site->code->instructions;
    size_t offset = (size_t)site->offset + (is_caller ? 1 : 0);

    if (site->code->origin == CODE_BYTECODE)
        return rule_of_kind(FRAME_UNKNOWN);
    if (info->role == ROLE_NATIVE)
        return native_rule(site, is_caller);

    if (info->is_continuation && offset == 0)
        return rule_of_kind(info->borrows_frame ? FRAME_UNKNOWN : FRAME_BUILT);

    /* These make no call without a frame, and their returns are too involved to follow. */
    bool calls_from_frame = info->role == ROLE_FUNCTION || info->role == ROLE_TRAMPOLINE ||
                            info->role == ROLE_NATIVE_CALL || !instructions.size;
    if (is_caller && calls_from_frame)
        return rule_of_kind(FRAME_BUILT);

    if (!instructions.size)
        return rule_of_kind(FRAME_UNKNOWN);

    if (info->keeps_frame)
        return is_caller ? rule_of_kind(FRAME_BUILT)
                         : frame_rule_from_fragment(instructions, offset);

    struct frame_rule rule = frame_rule_from_code(instructions, offset);
    return info->borrows_frame && rule.kind == FRAME_BUILT ? rule_of_kind(FRAME_UNKNOWN) : rule;
}

struct frame_rule site_rule(struct site *site, bool is_caller)
{
    if (!site->has_rule[is_caller]) {
        site->rules[is_caller] = find_rule(site, is_caller);
        site->has_rule[is_caller] = true;
    }
    return site->rules[is_caller];
}
