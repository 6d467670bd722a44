/* Receives an isolate's code events and collections, and passes them to the log. */
#pragma once

#include <stdbool.h>

#include "v8/api.h"

struct event_options {
    bool existing_code; /* also log what was compiled before now */
    bool builtins;      /* and V8's builtins among it, for a binary that does not name them */
};

/* Starts listening to the isolate, which must be the calling thread's. */
void events_listen(struct v8_isolate *isolate, struct event_options options);
