#include "agent/clock.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "format/side_log.h"

#define MARKER_SIZE (1U << CLOCK_MARKER_PAGE_SHIFT)
#define MEMFD_NAME_SIZE 250 /* the kernel's limit, with the NUL */

/* The kernel stamps a marker at some point during mmap(), so the call's length bounds the error. */
#define SLOW_PLANTING UINT64_C(50000)

static char marker_name[MEMFD_NAME_SIZE];
static void *mapped_marker;

uint64_t clock_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void clock_name_markers(uint64_t log_id, const char *folder)
{
    size_t start = (size_t)snprintf(marker_name, sizeof marker_name,
                                    CLOCK_MARKER_PREFIX LOG_ID_FORMAT ":", log_id);
    size_t room = sizeof marker_name - start;

    if ((size_t)snprintf(marker_name + start, room, "%s", folder) >= room)
        marker_name[start] = '\0';
}

size_t clock_plant_markers(uint64_t times[CLOCK_MARKER_TRIES])
{
    int fd = memfd_create(marker_name, MFD_CLOEXEC);
    if (fd < 0)
        return 0;

    size_t count = 0;
    while (count < CLOCK_MARKER_TRIES) {
        uint64_t time = clock_now();
        off_t offset = (off_t)((time & CLOCK_MARKER_TIME_MASK) << CLOCK_MARKER_PAGE_SHIFT);

        void *marker = mmap(NULL, MARKER_SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, offset);
        if (marker == MAP_FAILED)
            break;

        uint64_t duration = clock_now() - time;
        times[count++] = time;

        madvise(marker, MARKER_SIZE, MADV_DONTFORK);
        if (mapped_marker)
            munmap(mapped_marker, MARKER_SIZE);
        mapped_marker = marker;

        if (duration <= SLOW_PLANTING)
            break;
    }

    int error = errno;
    close(fd);
    errno = error;
    return count;
}
