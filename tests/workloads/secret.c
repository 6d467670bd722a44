/*
 * A library that, when it is loaded, works with the hexadecimal $SECRET all over its stack: in its
 * variables, and in a made-up frame that code without call-frame information points at.
 */
#include <stdint.h>
#include <stdlib.h>

#define WORDS 512
#define STEPS 400000000U

void spin_over_secret(uint64_t secret, unsigned steps);

__asm__(".text\n"
        ".type spin_over_secret, @function\n"
        "spin_over_secret:\n"
        "    push %rbp\n"
        "    push %rdi\n"
        "    push %rdi\n"
        "    mov %rsp, %rbp\n"
        "1:  dec %esi\n"
        "    jnz 1b\n"
        "    add $16, %rsp\n"
        "    pop %rbp\n"
        "    ret\n"
        ".size spin_over_secret, . - spin_over_secret\n");

__attribute__((constructor)) static void work(void)
{
    uint64_t secret = strtoull(getenv("SECRET"), NULL, 16);
    volatile uint64_t words[WORDS];

    for (unsigned i = 0; i < WORDS; i++)
        words[i] = secret;

    spin_over_secret(words[0], STEPS);
}
