/* Attaches the agent to V8. A preloaded agent does so by itself. */
#pragma once

#include <stdbool.h>

/* Whether the process exports the part of V8's API that is needed. Deno and Bun do not. */
bool v8_can_attach(void);

/* Attaches to the calling thread's isolate, if there is one and that has not been done. */
void v8_attach(void);
