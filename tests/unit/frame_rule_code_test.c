/* Frame rules for the shapes of code that engines generate, written here for the assembler. */
#include "base/x86_64.h"
#include "unwind/frame_rules.h"

#include <glib.h>
#include <setjmp.h>

#include <cmocka.h>

/* What the assembler records for each `expect` line: the rule for the instruction after it. */
struct expectation {
    uint32_t offset;
    uint32_t kind;
    int32_t detail; /* the return address's offset or register */
    int32_t frame_pointer_offset;
};

/* The assembly below repeats these numbers. */
_Static_assert(FRAME_UNKNOWN == 0 && FRAME_BUILT == 1 && FRAME_ON_STACK == 2, "kinds");
_Static_assert(FRAME_IN_REGISTER == 3 && FRAME_ABSENT == 4, "kinds");
_Static_assert(REGISTER_CX == 2 && REGISTER_R10 == 18, "registers");

__asm__(".macro expect kind, detail=0, fp=-0x80000000\n"
        "7: .subsection 1; .long 7b - 8b, \\kind, \\detail, \\fp; .subsection 0\n"
        ".endm\n"
        ".set unknown, 0; .set built, 1; .set stack, 2; .set register, 3; .set absent, 4\n"
        ".set in_rcx, 2; .set in_r10, 18\n");

/* Defines a test of some code. In the code, `9f + 64` is a place outside it. */
#define CODE_TEST(name, text)                                                                      \
    __asm__(".pushsection .rodata.samples, \"a\"; .intel_syntax noprefix\n"                        \
            ".subsection 1; .balign 4; " #name "_first: .subsection 0\n" #name "_start: 8:\n" text \
            "\n9: " #name "_end: .subsection 1; " #name "_last: .att_syntax; .popsection");        \
    extern const uint8_t name##_start[], name##_end[];                                             \
    extern const struct expectation name##_first[], name##_last[];                                 \
    static void name(G_GNUC_UNUSED void **state)                                                   \
    {                                                                                              \
        check(name##_start, name##_end, name##_first, name##_last);                                \
    }

static void check(const uint8_t *start, const uint8_t *end, const struct expectation *first,
                  const struct expectation *last)
{
    struct bytes code = {start, (uintptr_t)end - (uintptr_t)start};

    assert_true(first != last);
    for (const struct expectation *expected = first; expected != last; expected++) {
        struct frame_rule rule = frame_rule_from_code(code, expected->offset);

        if (rule.kind != expected->kind)
            fail_msg("kind %d at offset %u, not %u", rule.kind, expected->offset, expected->kind);
        if (rule.kind == FRAME_IN_REGISTER)
            assert_int_equal(rule.return_register, expected->detail);
        if (rule.kind == FRAME_ON_STACK) {
            assert_int_equal(rule.return_offset, expected->detail);
            assert_int_equal(rule.frame_pointer_offset, expected->frame_pointer_offset);
        }
    }
}

/* clang-format off */
CODE_TEST(optimised_function,
    "expect stack;       test byte ptr [rbx + 15], 1; jz 1f;"
    "expect stack;       jmp 9f + 64;"
    "1: expect stack;    push rbp;"
    "expect stack, 8, 0; mov rbp, rsp;"
    "expect built;       push rsi; jo 3f;"
    "expect built;       mov rsp, rbp;"
    "expect built;       pop rbp;"
    "expect stack;       cmp rcx, 2; jg 2f; ret 16;"
    "2: expect stack;    pop r10;"
    "expect register, in_r10; lea rsp, [rsp + rcx * 8];"
    "expect register, in_r10; push r10;"
    "expect stack;       ret;"
    "3: expect built;    call [r13 - 32];"
    "expect built;       call [r13 - 32]; .byte 0xc3, 0xc3")

CODE_TEST(frame_on_slow_path_only,
    "expect stack;       test al, 1; jnz 1f;"
    "expect stack;       mov rax, [rbp - 8]; ret;"
    "1: expect stack;    push rbp; mov rbp, rsp; sub rsp, 32;"
    "expect built;       call 9f + 64;"
    "expect built;       mov rbp, [rbp];"
    "expect stack, 40;   add rsp, 40;"
    "expect stack;       jmp rcx")

CODE_TEST(frameless_call_to_write_barrier,
    "test al, 1; jnz 2f;"
    "1: mov rcx, [r15 + rbx * 8]; jmp rcx;"
    "2: expect stack;    push rdi;"
    "expect stack, 8;    call 9f + 64;"
    "expect stack, 8;    pop rdi; jmp 1b")

CODE_TEST(call_that_never_returns,
    "jb 2f; jae 1f; push rbp; mov rbp, rsp;"
    "expect built;       call 9f + 64;"
    "1: expect stack;    ret;"
    "2: push rbp; mov rbp, rsp;"
    "expect built;       call 9f + 64;"
    "expect built;       int3")

CODE_TEST(pushing_arguments,
    "expect stack;       pop rcx;"
    "expect register, in_rcx; jmp 2f;"
    "1: expect register, in_rcx; push [rbx];"
    "2: dec rax; jns 1b;"
    "expect register, in_rcx; push rcx;"
    "expect stack;       jmp 9f + 64")

CODE_TEST(moving_arguments,
    "expect stack;       mov r8, rsp;"
    "expect stack;       sub rsp, r10;"
    "1: expect absent;   mov r10, [r8 + r11 * 8];"
    "expect absent;      mov [rsp + r11 * 8], r10; inc r11; cmp r11, r9; jl 1b;"
    "expect stack;       jmp rcx")

CODE_TEST(making_up_a_return_address,
    "expect absent;      mov rbx, [r13 + 8]; push rbx;"
    "expect stack;       jmp rcx")

CODE_TEST(switches_are_not_tail_calls,
    "jz 1f; push rbp; mov rbp, rsp; js 2f;"
    "expect built;       jmp [r10 + rax * 8];"
    "2: expect built;    .byte 0x49, 0x03, 0xd8;" /* add rbx, r8, as V8 encodes it */
    "expect built;       jmp rbx;"
    "1: ret")

CODE_TEST(sparkplug_function,
    "expect stack;       mov ebx, 64; movabs r12, 0x123456789a;"
    "expect stack;       call 9f + 64;"
    "expect built;       push rax; mov ebx, 2;"
    "expect built;       jmp 9f + 64")

CODE_TEST(endless_loop_after_replacement,
    "int3; sub rsp, 16;"
    "1: expect built;    inc eax; jmp 1b")

CODE_TEST(assertion_behind_a_switch,
    "push rbp; mov rbp, rsp; jmp [r10 + rax * 8];"
    "expect built;       cmp ebx, 2; jle 1f; int3;"
    "1: call rcx;"
    "expect built;       int3")

CODE_TEST(regular_expression,
    "expect stack;       jmp 2f;"
    "1: expect built;    inc rdi; jmp 1b;"
    "2: expect stack;    push rbp; mov rbp, rsp; jmp 1b")

CODE_TEST(unreachable_code_without_exit,
    "ret;"
    "1: expect unknown;  inc eax; jmp 1b")
/* clang-format on */

static void recognises_return_addresses(G_GNUC_UNUSED void **state)
{
    /* call rel32; nop; call r10; call [r13 - 32]; jmp rcx */
    static const uint8_t bytes[] = {0xe8, 1,    2,    3,    4,    0x90, 0x41, 0xff,
                                    0xd2, 0x41, 0xff, 0x55, 0xe0, 0xff, 0xe1};
    struct bytes code = {bytes, sizeof bytes};

    for (size_t offset = 0; offset < sizeof bytes + 10; offset++)
        assert_int_equal(code_follows_call(code, offset),
                         offset == 5 || offset == 9 || offset == 13);
}

static void random_bytes_give_usable_rules(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    assert_int_equal(frame_rule_from_code((struct bytes){0}, 0).kind, FRAME_UNKNOWN);
    for (int round = 0; round < 5000; round++) {
        size_t size = g_rand_int_range(random, 1, 200);
        g_autofree uint8_t *bytes = g_malloc(size);

        for (size_t i = 0; i < size; i++)
            bytes[i] = g_rand_int(random);

        struct bytes code = {bytes, size};
        struct frame_rule rule = frame_rule_from_code(code, g_rand_int(random) % size);

        assert_in_range(rule.kind, FRAME_UNKNOWN, FRAME_ABSENT);
        assert_in_range(rule.return_register, 0, REGISTER_COUNT - 1);
        assert_true(rule.return_offset >= 0);
        assert_int_equal(frame_rule_from_code(code, size + 1).kind, FRAME_UNKNOWN);
    }
}

/* JavaScriptCore's thunks push the frame pointer only to align the stack. */
CODE_TEST(saving_the_frame_pointer, "expect stack, 0; push rbp\n"
                                    "expect stack, 8; call [rsi + 0x40]\n"
                                    "expect stack, 8; test r11, r11; jne 9f + 64\n"
                                    "expect stack, 8; pop rbp\n"
                                    "expect stack, 0; ret")

static void jumps_do_not_end_a_fragment(G_GNUC_UNUSED void **state)
{
    /* push rbp; mov rbp, rsp; jmp rdx; ret */
    static const uint8_t instructions[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xe2, 0xc3};
    struct bytes code = {instructions, sizeof instructions};

    assert_int_equal(frame_rule_from_fragment(code, 0).kind, FRAME_ON_STACK);
    assert_int_equal(frame_rule_from_fragment(code, 1).return_offset, WORD_SIZE);
    assert_int_equal(frame_rule_from_fragment(code, 4).kind, FRAME_BUILT);
    assert_int_equal(frame_rule_from_fragment(code, 6).kind, FRAME_ON_STACK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(optimised_function),
        cmocka_unit_test(frame_on_slow_path_only),
        cmocka_unit_test(frameless_call_to_write_barrier),
        cmocka_unit_test(call_that_never_returns),
        cmocka_unit_test(pushing_arguments),
        cmocka_unit_test(moving_arguments),
        cmocka_unit_test(making_up_a_return_address),
        cmocka_unit_test(switches_are_not_tail_calls),
        cmocka_unit_test(sparkplug_function),
        cmocka_unit_test(endless_loop_after_replacement),
        cmocka_unit_test(assertion_behind_a_switch),
        cmocka_unit_test(regular_expression),
        cmocka_unit_test(unreachable_code_without_exit),
        cmocka_unit_test(saving_the_frame_pointer),
        cmocka_unit_test(jumps_do_not_end_a_fragment),
        cmocka_unit_test(recognises_return_addresses),
        cmocka_unit_test(random_bytes_give_usable_rules),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
