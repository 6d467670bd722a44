/* Tells the processes that run an engine from the others, such as the shell that starts one. */
#pragma once

#include <stdbool.h>

typedef bool engine_detector(void);

/* Each engine's folder registers one. It may be called before any of the agent's constructors. */
#define ENGINE_DETECTOR(function)                                                                  \
    static engine_detector *const function##_entry                                                 \
        __attribute__((used, section("engine_detectors"))) = function

bool detect_engine(void);
