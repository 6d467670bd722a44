#include "agent/environment.h"

#include <errno.h>
#include <stdlib.h>

#include "agent/interpose.h"

DECLARE_NEXT(getenv);

static environment_hook *_Atomic installed_hook;

void environment_set_hook(environment_hook *hook)
{
    installed_hook = hook;
}

__attribute__((constructor)) static void find_next_getenv(void)
{
    (void)NEXT(getenv);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc uses reserved ones */
INTERPOSED char *getenv(const char *name)
{
    /* An allocator may ask while it starts, when dlsym() cannot be called yet. */
    char *value = next_getenv ? next_getenv(name) : secure_getenv(name);

    if (!installed_hook)
        return value;

    int error = errno;
    value = installed_hook(name, value);
    errno = error;
    return value;
}
