/* Logs V8's scripts, each when a function in it is first logged. It needs the log's lock. */
#pragma once

#include "v8/heap.h"

struct logged_script {
    uint32_t id; /* in the log; 0 if unknown */
    uint32_t engine_id;
    bool has_lines;
};

/* Returns the script of a SharedFunctionInfo, and logs it unless that is known to be done. */
struct logged_script script_log(uint32_t isolate, tagged function);
