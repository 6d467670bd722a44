#include "record/allowances.h"

#include "base/units.h"

#include <linux/sched.h>
#include <linux/sched/types.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RAISED_NICE (-10)
#define SHORT_SLICE (300 * NANOSECONDS_PER_MICROSECOND)

void raise_priority(void)
{
    struct sched_attr attr = {0};

    if (getpriority(PRIO_PROCESS, 0) > RAISED_NICE)
        setpriority(PRIO_PROCESS, 0, RAISED_NICE);

    /* Since Linux 6.12, anyone may ask for short turns, and then gets them sooner. */
    if (syscall(SYS_sched_getattr, 0, &attr, sizeof attr, 0) == 0 &&
        attr.sched_policy == SCHED_NORMAL) {
        attr.sched_runtime = SHORT_SLICE;
        syscall(SYS_sched_setattr, 0, &attr, 0);
    }
}

uint64_t raise_descriptor_limit(void)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur;
}
