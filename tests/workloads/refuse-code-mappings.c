/* Preloaded, it refuses to map a memfd as code, as an SELinux policy may. */
#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc uses reserved ones */

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    int error = errno;

    if ((protection & PROT_EXEC) && fd >= 0 && fcntl(fd, F_GET_SEALS) >= 0) {
        errno = EACCES;
        return MAP_FAILED;
    }

    errno = error;
    return (void *)syscall(SYS_mmap, address, size, protection, flags, fd, offset);
}

void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
    return mmap(address, size, protection, flags, fd, offset);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
