/* The GNU build id, by which a recording recognises a binary. */
#pragma once

#include <stdint.h>

#define BUILD_ID_MAX_SIZE 20

/* Unused bytes are 0, so ids compare by `bytes` alone: old versions of perf store no size. */
struct build_id {
    uint8_t bytes[BUILD_ID_MAX_SIZE];
    uint8_t size; /* 0 if there is no id */
};
