/*
 * A runtime that is not JavaScript. It runs "first" and then, three times as long, "second" at the
 * same address, and describes both in a jitdump. An argument shifts its clock by so many seconds.
 */
#include "../../jitdump/format/jitdump.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)
#define PAGE 4096

/* dec %rdi; jnz to the start; ret */
static const unsigned char COUNT_DOWN[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};

static int64_t shift;

static uint64_t now(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static void run(FILE *dump, void *code, const char *name, uint64_t duration)
{
    size_t name_size = strlen(name) + 1;
    struct jitdump_code_load load = {
        .record = {JITDUMP_CODE_LOAD, sizeof load + name_size + sizeof COUNT_DOWN,
                   now(CLOCK_MONOTONIC) + shift},
        .vma = (uintptr_t)code,
        .address = (uintptr_t)code,
        .size = sizeof COUNT_DOWN,
    };

    fwrite(&load, sizeof load, 1, dump);
    fwrite(name, name_size, 1, dump);
    fwrite(COUNT_DOWN, sizeof COUNT_DOWN, 1, dump);
    memcpy(code, COUNT_DOWN, sizeof COUNT_DOWN);

    for (uint64_t end = now(CLOCK_THREAD_CPUTIME_ID) + duration;
         now(CLOCK_THREAD_CPUTIME_ID) < end;)
        ((void (*)(long))code)(1000000);
}

int main(int argc, char **argv)
{
    shift = argc > 1 ? strtol(argv[1], NULL, 10) * SECOND : 0;

    /* The pid is not the one in the recording, as in a container. */
    struct jitdump_header header = {JITDUMP_MAGIC, JITDUMP_VERSION,
                                    sizeof header, EM_X86_64,
                                    .pid = 1,      .time = now(CLOCK_MONOTONIC) + shift};
    FILE *dump = fopen("jit-1.dump", "w+");
    void *code =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (!dump || code == MAP_FAILED ||
        mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
        abort();

    fwrite(&header, sizeof header, 1, dump);
    run(dump, code, "first", SECOND / 20);
    run(dump, code, "second", 3 * SECOND / 20);
    return fclose(dump);
}
