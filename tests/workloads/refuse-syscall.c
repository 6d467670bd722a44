/* Runs a command under a seccomp filter that fails some system calls with EPERM, as Docker does. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define FAILURE_STATUS 125

static int refuse(unsigned number)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        return -1;
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

int main(int argc, char **argv)
{
    if (argc < 3 || argv[1][strspn(argv[1], "0123456789,")]) {
        fputs("usage: refuse-syscall NUMBER[,NUMBER...] COMMAND...\n", stderr);
        return FAILURE_STATUS;
    }

    for (char *number = strtok(argv[1], ","); number; number = strtok(NULL, ",")) {
        if (refuse((unsigned)strtoul(number, NULL, 10)) != 0) {
            perror("refuse-syscall: seccomp");
            return FAILURE_STATUS;
        }
    }

    execvp(argv[2], argv + 2);
    perror(argv[2]);
    return FAILURE_STATUS;
}
