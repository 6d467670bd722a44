/* For replacing a function of libc, and calling the one that was replaced. */
#pragma once

#include <dlfcn.h>

#include "agent/linkage.h"

#define INTERPOSED EXPORTED

#define DECLARE_NEXT(name) static __typeof__(name) *_Atomic next_##name

/* Looked up on first use, because another library's constructor may run before the agent's. */
#define NEXT(name)                                                                                 \
    ({                                                                                             \
        if (!next_##name)                                                                          \
            next_##name = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                             \
        (__typeof__(name) *)next_##name;                                                           \
    })
