/*
 * twin-recorder COMMAND...
 *
 * Samples the command's main thread with both the kernel's call chain and a copy of the stack,
 * which perf record cannot ask for. The same samples go to two files in perf's pipe format:
 * stack.data has everything, and chain.data what `perf record -g --user-regs=r9,r12` would keep.
 */
#define _GNU_SOURCE

#include <asm/perf_regs.h>
#include <err.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE_BYTES 4096
#define RING_BYTES (4 << 20)
#define STACK_BYTES 65528
#define PERIOD_NS 1001001
#define POLL_MS 5
#define RECORD_HEADER_ATTR 64
#define MAX_RECORD_WORDS 8192

#define BIT(number) (UINT64_C(1) << (number))
#define ALL_REGISTERS UINT64_C(0xff01ff) /* the general ones and the instruction pointer */
#define PLAIN_REGISTERS (BIT(PERF_REG_X86_R9) | BIT(PERF_REG_X86_R12))

/* A sample starts with its header, address, thread, time and period. */
#define CHAIN_LENGTH_WORD 5

union record {
    struct perf_event_header header;
    uint64_t words[MAX_RECORD_WORDS];
};

static const struct perf_event_attr full_attr = {
    .size = sizeof full_attr,
    .type = PERF_TYPE_SOFTWARE,
    .config = PERF_COUNT_SW_CPU_CLOCK,
    .sample_period = PERIOD_NS,
    .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
                   PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
    .sample_regs_user = ALL_REGISTERS,
    .sample_stack_user = STACK_BYTES,
    .disabled = 1,
    .enable_on_exec = 1,
    .exclude_kernel = 1,
    .exclude_callchain_kernel = 1,
    .mmap = 1,
    .mmap2 = 1,
    .comm = 1,
    .comm_exec = 1,
    .task = 1,
    .sample_id_all = 1,
};

static FILE *stack_file;
static FILE *chain_file;

static FILE *start_file(const char *path, const struct perf_event_attr *attr)
{
    const uint64_t file_header_size = 16;
    const uint64_t id = 1;
    struct perf_event_header header = {RECORD_HEADER_ATTR, 0,
                                       sizeof header + sizeof *attr + sizeof id};
    FILE *file = fopen(path, "we");

    if (!file)
        err(1, "%s", path);

    fputs("PERFILE2", file);
    fwrite(&file_header_size, sizeof file_header_size, 1, file);
    fwrite(&header, sizeof header, 1, file);
    fwrite(attr, sizeof *attr, 1, file);
    fwrite(&id, sizeof id, 1, file);
    return file;
}

static void write_words(FILE *file, union record *record, const uint64_t *end)
{
    record->header.size = (uint16_t)((end - record->words) * sizeof *end);
    fwrite(record, record->header.size, 1, file);
}

static void write_sample(union record *record)
{
    uint64_t *abi = &record->words[CHAIN_LENGTH_WORD + 1 + record->words[CHAIN_LENGTH_WORD]];
    uint64_t *registers = abi + 1;
    uint64_t *stack_size = registers + __builtin_popcountll(ALL_REGISTERS);

    if (*abi == PERF_SAMPLE_REGS_ABI_NONE || !*stack_size)
        return;

    /* The size that was filled follows the bytes. The rest would only take up room. */
    uint64_t used_words = stack_size[1 + *stack_size / sizeof(uint64_t)] / sizeof(uint64_t);
    if (!used_words)
        return;

    *stack_size = stack_size[1 + used_words] = used_words * sizeof(uint64_t);
    write_words(stack_file, record, stack_size + used_words + 2);

    registers[0] = registers[__builtin_popcountll(ALL_REGISTERS & (BIT(PERF_REG_X86_R9) - 1))];
    registers[1] = registers[__builtin_popcountll(ALL_REGISTERS & (BIT(PERF_REG_X86_R12) - 1))];
    write_words(chain_file, record, registers + 2);
}

static void drain(struct perf_event_mmap_page *ring)
{
    static union record record;
    const char *data = (const char *)ring + PAGE_BYTES;
    uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);

    while (ring->data_tail < head) {
        size_t start = ring->data_tail % RING_BYTES;
        size_t size = ((const struct perf_event_header *)(data + start))->size;
        size_t before_wrap = size < RING_BYTES - start ? size : RING_BYTES - start;

        memcpy(&record, data + start, before_wrap);
        memcpy((char *)&record + before_wrap, data, size - before_wrap);
        __atomic_store_n(&ring->data_tail, ring->data_tail + size, __ATOMIC_RELEASE);

        if (record.header.type == PERF_RECORD_SAMPLE) {
            write_sample(&record);
        } else {
            fwrite(&record, size, 1, stack_file);
            fwrite(&record, size, 1, chain_file);
        }
    }
}

static pid_t start_stopped(char **command)
{
    pid_t child = fork();

    if (child < 0)
        err(1, "fork");
    if (!child) {
        raise(SIGSTOP);
        execvp(command[0], command);
        err(1, "%s", command[0]);
    }

    waitpid(child, NULL, WUNTRACED);
    return child;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: twin-recorder COMMAND...");

    struct perf_event_attr plain_attr = full_attr;
    plain_attr.sample_type &= ~(uint64_t)PERF_SAMPLE_STACK_USER;
    plain_attr.sample_regs_user = PLAIN_REGISTERS;
    plain_attr.sample_stack_user = 0;

    pid_t child = start_stopped(argv + 1);
    int event = (int)syscall(SYS_perf_event_open, &full_attr, child, -1, -1, 0);
    void *ring = mmap(NULL, PAGE_BYTES + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);

    kill(child, ring == MAP_FAILED ? SIGKILL : SIGCONT);
    if (ring == MAP_FAILED)
        err(1, "cannot sample");

    stack_file = start_file("stack.data", &full_attr);
    chain_file = start_file("chain.data", &plain_attr);

    int status = 0;
    while (!waitpid(child, &status, WNOHANG)) {
        poll(NULL, 0, POLL_MS);
        drain(ring);
    }
    drain(ring);

    if (fclose(stack_file) || fclose(chain_file))
        err(1, "cannot write");
    return status != 0;
}
