/* Attaches the agent to V8. A preloaded agent does so by itself. */
#pragma once

/* Attaches to the calling thread's isolate, if there is one and that has not been done. */
void v8_attach(void);
