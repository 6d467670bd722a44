#include "timer/ring_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "agent/clock.h"

#define MILLISECOND UINT64_C(1000000)

/* A recorder that has been silent for this long has died or is stopped. */
#define HEARTBEAT_LIMIT (1000 * MILLISECOND)

/* The recorder normally answers in under a millisecond. */
#define EXIT_WAIT (250 * MILLISECOND)

static bool could_be_ring(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_size == sizeof(struct sample_ring);
}

/* If the recorder is long gone, the path may lead to a device, which must not even be opened. */
static struct sample_ring *map_ring(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0 || !could_be_ring(&status))
        return NULL;

    int fd = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (fd < 0)
        return NULL;

    void *ring = MAP_FAILED;
    if (fstat(fd, &status) == 0 && could_be_ring(&status))
        ring = mmap(NULL, sizeof(struct sample_ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    close(fd);
    return ring == MAP_FAILED ? NULL : ring;
}

bool ring_writer_open(struct ring_writer *writer, const char *address)
{
    char *end;
    uint64_t token = strtoull(address, &end, 16);
    struct sample_ring *ring = *end == ':' ? map_ring(end + 1) : NULL;

    if (!ring)
        return false;

    /* From another pid namespace, our ids would name other processes. */
    if (ring->token != token || ring->version != SAMPLE_RING_VERSION ||
        ring->pid_namespace != sample_ring_pid_namespace()) {
        munmap(ring, sizeof *ring);
        return false;
    }

    madvise(ring, sizeof *ring, MADV_DONTDUMP);
    *writer = (struct ring_writer){.ring = ring, .pid = (uint32_t)getpid(), .image = clock_now()};

    const struct ring_message *message = ring_writer_begin(writer, RING_START);
    if (message) {
        ring_writer_commit(writer, message);
        sample_ring_call_recorder(ring);
    }

    return true;
}

void ring_writer_close(struct ring_writer *writer)
{
    munmap(writer->ring, sizeof *writer->ring);
    writer->ring = NULL;
}

bool ring_writer_is_live(const struct ring_writer *writer)
{
    struct sample_ring *ring = writer->ring;

    if (!ring || writer->pid != (uint32_t)getpid())
        return false;

    if (clock_now() > ring->heartbeat + HEARTBEAT_LIMIT &&
        kill((pid_t)ring->recorder_pid, 0) != 0 && errno == ESRCH)
        ring->mode = RING_CLOSED;

    return ring->mode != RING_CLOSED;
}

static struct ring_message *claim_slot(struct sample_ring *ring, uint32_t tid)
{
    for (unsigned i = 0; i < SAMPLE_RING_SLOTS; i++) {
        uint32_t state = ring->states[i];

        if (state == SLOT_FREE && atomic_compare_exchange_strong(&ring->states[i], &state, tid))
            return &ring->slots[i];
    }

    return NULL;
}

struct ring_message *ring_writer_begin(const struct ring_writer *writer,
                                       enum ring_message_type type)
{
    uint32_t tid = (uint32_t)gettid();
    struct ring_message *message = claim_slot(writer->ring, tid);

    if (!message)
        return NULL;

    message->type = type;
    message->pid = writer->pid;
    message->tid = tid;
    message->time = clock_now();
    message->image = writer->image;
    message->agent_address = (uintptr_t)ring_writer_begin;

    if (prctl(PR_GET_NAME, message->thread_name) != 0)
        message->thread_name[0] = '\0';
    return message;
}

static _Atomic uint32_t *state_of(const struct ring_writer *writer,
                                  const struct ring_message *message)
{
    return &writer->ring->states[message - writer->ring->slots];
}

void ring_writer_commit(const struct ring_writer *writer, const struct ring_message *message)
{
    *state_of(writer, message) |= SLOT_READY;
}

void ring_writer_announce_exit(const struct ring_writer *writer)
{
    const struct ring_message *message = ring_writer_begin(writer, RING_EXIT);

    if (!message)
        return;

    _Atomic uint32_t *state = state_of(writer, message);
    uint32_t unread = message->tid | SLOT_READY;
    uint64_t deadline = message->time + EXIT_WAIT;

    ring_writer_commit(writer, message);
    sample_ring_call_recorder(writer->ring);

    for (uint64_t now; *state == unread && (now = clock_now()) < deadline;)
        sample_ring_sleep(state, unread, deadline - now);
}
