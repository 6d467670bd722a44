#include "record/ring_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/compare.h"
#include "base/units.h"
#include "record/clock.h"

/* How long a writer that was preempted or stopped halfway may hold back later messages. */
#define WRITER_PATIENCE (20 * NANOSECONDS_PER_MILLISECOND)

struct ring_reader {
    int fd;
    struct sample_ring *ring;
    uint64_t latest_time;
    uint64_t free_times[SAMPLE_RING_SLOTS]; /* when each slot was last known to be free */
};

struct ready_slot {
    uint64_t time;
    unsigned index;
};

/* The limit applies to a memfd too, and the kernel enforces it with a signal. */
static bool check_file_size_limit(GError **error)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur >= sizeof(struct sample_ring))
        return true;

    g_autofree char *size = g_format_size(sizeof(struct sample_ring));
    return fail(error,
                "the timer sampler needs %s of shared memory, which is over the limit on the size "
                "of files. Raise it with ulimit -f",
                size);
}

/* The size is sealed, since a shrunken file would raise SIGBUS in the program. */
static struct sample_ring *map_ring(int fd)
{
    if (fd < 0 || ftruncate(fd, sizeof(struct sample_ring)) != 0 ||
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) != 0)
        return MAP_FAILED;

    return mmap(NULL, sizeof(struct sample_ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

struct ring_reader *ring_reader_new(uint64_t interval, GError **error)
{
    if (!check_file_size_limit(error))
        return NULL;

    int fd = memfd_create("perfjs-samples", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    struct sample_ring *ring = map_ring(fd);

    if (ring == MAP_FAILED) {
        fail(error, "cannot make shared memory for the timer sampler: %s", g_strerror(errno));
        if (fd >= 0)
            close(fd);
        return NULL;
    }

    madvise(ring, sizeof *ring, MADV_DONTDUMP);
    ring->token = (uint64_t)g_random_int() << 32 | g_random_int();
    ring->version = SAMPLE_RING_VERSION;
    ring->recorder_pid = (uint32_t)getpid();
    ring->pid_namespace = sample_ring_pid_namespace();
    ring->interval = interval;

    struct ring_reader *reader = g_new0(struct ring_reader, 1);

    reader->fd = fd;
    reader->ring = ring;
    return reader;
}

void ring_reader_free(struct ring_reader *reader)
{
    reader->ring->mode = RING_CLOSED;
    munmap(reader->ring, sizeof *reader->ring);
    close(reader->fd);
    g_free(reader);
}

struct sample_ring *ring_reader_ring(const struct ring_reader *reader)
{
    return reader->ring;
}

char *ring_reader_address(const struct ring_reader *reader)
{
    return g_strdup_printf(SAMPLE_RING_ADDRESS_FORMAT, reader->ring->token, getpid(), reader->fd);
}

/* Frees a slot whose writer was killed halfway. Tells whether it did. */
static bool reclaim(_Atomic uint32_t *state, uint32_t writer)
{
    return kill((pid_t)writer, 0) != 0 && errno == ESRCH &&
           atomic_compare_exchange_strong(state, &writer, SLOT_FREE);
}

/* Lists the slots that are ready. Returns the time up to which the list is complete. */
static uint64_t scan(struct ring_reader *reader, struct ready_slot *ready, size_t *count)
{
    struct sample_ring *ring = reader->ring;
    uint64_t now = clock_now();
    uint64_t horizon = now;

    for (unsigned i = 0; i < SAMPLE_RING_SLOTS; i++) {
        uint32_t state = ring->states[i];

        if (state & SLOT_READY)
            ready[(*count)++] = (struct ready_slot){ring->slots[i].time, i};
        else if (state == SLOT_FREE || reclaim(&ring->states[i], state))
            reader->free_times[i] = now;
        else if (now - reader->free_times[i] < WRITER_PATIENCE)
            horizon = MIN(horizon, reader->free_times[i]);
    }

    return horizon;
}

static int compare_times(const void *left, const void *right)
{
    const struct ready_slot *a = left;
    const struct ready_slot *b = right;

    return COMPARE(a->time, b->time);
}

uint64_t ring_reader_drain(struct ring_reader *reader, message_visitor visit, void *context)
{
    struct sample_ring *ring = reader->ring;
    struct ready_slot ready[SAMPLE_RING_SLOTS];
    size_t count = 0;
    uint64_t horizon = scan(reader, ready, &count);
    uint64_t now = clock_now();

    qsort(ready, count, sizeof *ready, compare_times);

    for (size_t i = 0; i < count; i++) {
        unsigned index = ready[i].index;
        bool is_awaited = ring->slots[index].type == RING_EXIT;

        /* A time in the future is from a shifted clock, and waiting for it would fill the ring. */
        if (ready[i].time > horizon && ready[i].time <= now)
            continue;

        reader->latest_time = MAX(reader->latest_time, MIN(ready[i].time, horizon));
        visit(context, &ring->slots[index], reader->latest_time);

        reader->free_times[index] = now;
        ring->states[index] = SLOT_FREE;
        if (is_awaited)
            sample_ring_wake(&ring->states[index]);
    }

    reader->latest_time = MAX(reader->latest_time, horizon);
    return reader->latest_time;
}
