/*
 * The shared memory through which the agent's timers hand samples to the recorder. docs/formats.md
 * describes it. Any thread of any process writes, also in a signal handler, and one thread reads.
 *
 * A writer takes the lowest free slot, so only as many pages are touched as are needed at once, and
 * one that is killed halfway holds up nobody. It reads the clock after it has the slot: so whatever
 * is yet to appear in a free slot is later than now, which lets the reader restore time order.
 */
#pragma once

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/ucontext.h>
#include <time.h>
#include <unistd.h>

/* Its value is "TOKEN:PATH". The path names a descriptor of the recorder's, under /proc. */
#define SAMPLE_RING_VARIABLE "PERFJS_SAMPLE_RING"
#define SAMPLE_RING_ADDRESS_FORMAT "%016lx:/proc/%d/fd/%d"

#define SAMPLE_RING_VERSION 1U
#define SAMPLE_RING_SLOTS 512U
#define SAMPLE_RING_STACK_SIZE 65528U /* the most that perf.data can hold */
#define SAMPLE_RING_NAME_SIZE 16U

/* A slot's state is SLOT_FREE, or its writer's thread id, to which SLOT_READY is added. */
#define SLOT_FREE 0U
#define SLOT_READY (1U << 31)

enum ring_mode {
    RING_PAUSED,
    RING_SAMPLING,
    RING_CLOSED,
};

enum ring_message_type {
    RING_SAMPLE,
    RING_START, /* of a process image */
    RING_EXIT,  /* the process waits for its slot to be freed, so that its mappings can be read */
};

struct ring_message {
    uint32_t type;
    uint32_t pid;
    uint32_t tid;
    uint32_t stack_size;
    uint64_t time;          /* CLOCK_MONOTONIC, in nanoseconds */
    uint64_t image;         /* differs between the images that have had this pid */
    uint64_t agent_address; /* of some code in the agent, by which to recognise the image's maps */
    char thread_name[SAMPLE_RING_NAME_SIZE];

    /* Only in samples. */
    uint64_t period; /* nanoseconds of CPU time */
    gregset_t registers;
    uint8_t stack[SAMPLE_RING_STACK_SIZE];
};

struct sample_ring {
    uint64_t token; /* random: the recorder's pid and descriptor may have gone to another */
    uint32_t version;
    uint32_t recorder_pid;
    uint64_t pid_namespace;
    uint64_t interval; /* nanoseconds of CPU time */

    _Atomic uint64_t heartbeat; /* when the recorder last looked */
    _Atomic uint64_t lost;      /* samples that found no slot */
    _Atomic uint32_t mode;
    _Atomic uint32_t doorbell;    /* changes when the recorder should look at once */
    _Atomic uint32_t timer_errno; /* why some thread has no timer, or 0 */

    _Atomic uint32_t states[SAMPLE_RING_SLOTS];
    struct ring_message slots[SAMPLE_RING_SLOTS];
};

/* Identifies the caller's pid namespace. It is 0 on a kernel that has none. */
static inline uint64_t sample_ring_pid_namespace(void)
{
    struct stat status;

    return stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
}

/* Sleeps for up to `limit` nanoseconds, less than a second, if `word` still holds `value`. */
static inline void sample_ring_sleep(_Atomic uint32_t *word, uint32_t value, uint64_t limit)
{
    syscall(SYS_futex, word, FUTEX_WAIT, value, &(struct timespec){.tv_nsec = (long)limit});
}

static inline void sample_ring_wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

static inline void sample_ring_call_recorder(struct sample_ring *ring)
{
    ring->doorbell++;
    sample_ring_wake(&ring->doorbell);
}
