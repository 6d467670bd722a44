/* Frame rules from the call-frame information that the assembler writes for this program. */
#include "base/x86_64.h"
#include "symbols/module.h"
#include "unwind/frame_rules.h"

#include <link.h>
#include <setjmp.h>
#include <ucontext.h>

#include <cmocka.h>

__asm__(".pushsection .text\n"
        ".cfi_startproc\n"
        "at_entry: push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16\n"
        "after_push: mov %rsp, %rbp; .cfi_def_cfa_register rbp\n"
        "in_body: pop %rbp; .cfi_def_cfa rsp, 8\n"
        "after_pop: nop; .cfi_def_cfa_offset 64; .cfi_offset rbp, -24\n"
        "in_sp_frame: nop; .cfi_def_cfa r10, 0\n"
        "in_realigned_frame: nop; .cfi_def_cfa rsp, 8; .cfi_undefined rip\n"
        "in_first_frame: nop; .cfi_endproc\n"
        "without_information: nop\n"
        ".cfi_startproc; .cfi_signal_frame\n"
        "in_trampoline: nop; .cfi_endproc\n"
        ".balign 16; .cfi_startproc\n"
        ".cfi_escape 0x0f, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22\n"
        "in_plt: .skip 16; .cfi_endproc\n"
        ".popsection");

extern const char at_entry[], after_push[], in_body[], after_pop[], in_sp_frame[],
    in_realigned_frame[], in_first_frame[], without_information[], in_trampoline[], in_plt[];

static struct frame_rule rule_at(const char *instruction)
{
    struct warnings *warnings = warnings_new();
    struct module_set *set = module_set_new(warnings);
    struct module_identity identity = {.path = "/proc/self/exe"};
    Dwarf_CFI *cfi = module_cfi(module_set_binary(set, &identity));
    struct frame_rule rule =
        frame_rule_from_cfi(cfi, (uintptr_t)instruction - _r_debug.r_map->l_addr);

    module_set_free(set);
    warnings_free(warnings);
    return rule;
}

static void assert_on_stack(const char *instruction, int32_t return_offset, int32_t fp_offset)
{
    struct frame_rule rule = rule_at(instruction);

    assert_int_equal(rule.kind, FRAME_ON_STACK);
    assert_int_equal(rule.return_offset, return_offset);
    assert_int_equal(rule.frame_pointer_offset, fp_offset);
}

static void follows_a_function_with_a_frame_pointer(G_GNUC_UNUSED void **state)
{
    assert_on_stack(at_entry, 0, FRAME_POINTER_UNTOUCHED);
    assert_on_stack(after_push, 8, 0);
    assert_int_equal(rule_at(in_body).kind, FRAME_BUILT);
    assert_on_stack(after_pop, 0, FRAME_POINTER_UNTOUCHED);
}

static void finds_the_saved_frame_pointer(G_GNUC_UNUSED void **state)
{
    assert_on_stack(in_sp_frame, 56, 40);
}

static void follows_the_push_in_a_plt_stub(G_GNUC_UNUSED void **state)
{
    assert_on_stack(in_plt + 10, 0, FRAME_POINTER_UNTOUCHED);
    assert_on_stack(in_plt + 11, 8, FRAME_POINTER_UNTOUCHED);
}

static void recognises_special_frames(G_GNUC_UNUSED void **state)
{
    assert_int_equal(rule_at(in_first_frame).kind, FRAME_OUTERMOST);
    assert_int_equal(rule_at(in_trampoline).kind, FRAME_SIGNAL);
}

static void does_not_guess(G_GNUC_UNUSED void **state)
{
    assert_int_equal(rule_at(in_realigned_frame).kind, FRAME_UNKNOWN);
    assert_int_equal(rule_at(without_information).kind, FRAME_UNKNOWN);
    assert_int_equal(frame_rule_from_cfi(NULL, 0).kind, FRAME_UNKNOWN);
}

static void signal_context_matches_libc(G_GNUC_UNUSED void **state)
{
    assert_int_equal(SIGNAL_CONTEXT_IP_OFFSET, offsetof(ucontext_t, uc_mcontext.gregs[REG_RIP]));
    assert_int_equal(SIGNAL_CONTEXT_SP_OFFSET, offsetof(ucontext_t, uc_mcontext.gregs[REG_RSP]));
    assert_int_equal(SIGNAL_CONTEXT_FP_OFFSET, offsetof(ucontext_t, uc_mcontext.gregs[REG_RBP]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_a_function_with_a_frame_pointer),
        cmocka_unit_test(finds_the_saved_frame_pointer),
        cmocka_unit_test(follows_the_push_in_a_plt_stub),
        cmocka_unit_test(recognises_special_frames),
        cmocka_unit_test(does_not_guess),
        cmocka_unit_test(signal_context_matches_libc),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
