/* What the V8 flags that the user gave to Deno mean for the agent's own. */
#pragma once

#include <stdbool.h>

struct user_flags {
    bool exclude_agent; /* V8's jitdump is the user's, or V8 will only list its flags */
    bool want_log;      /* V8's log is the user's */
    bool place_log;     /* they say where that log goes */
    bool jitless;
};

/* `variable` is DENO_V8_FLAGS, or NULL. `arguments` is Deno's command line, which ends in NULL. */
struct user_flags user_flags_read(const char *variable, char *const *arguments);
