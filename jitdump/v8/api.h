/*
 * The part of V8's public API that the agent uses, declared for C. The symbols are weak, so they
 * are null in a process without V8.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "agent/linkage.h"

enum v8_event_type {
    V8_CODE_ADDED = 0,
    V8_CODE_MOVED = 1,
};

enum v8_code_type {
    V8_BYTE_CODE = 0,
    V8_JIT_CODE = 1,
    V8_WASM_CODE = 2,
};

/* v8::JitCodeEvent, as far as it is read. */
struct v8_code_event {
    enum v8_event_type type;
    enum v8_code_type code_type;
    const void *code_start;
    size_t code_size;
    const uintptr_t *function; /* V8 calls it `script`: a handle to a SharedFunctionInfo, or null */
    void *user_data;
    void *wasm_source_info;
    union {
        struct {
            const char *text;
            size_t size;
        } name;
        const void *new_code_start;
    };
};

enum v8_event_options {
    V8_EVENTS_FROM_NOW = 0,
    V8_EVENTS_WITH_EXISTING = 1,
};

enum v8_gc_type {
    V8_GC_SCAVENGE = 1,
    V8_GC_MINOR_MARK_SWEEP = 2,
    V8_GC_MARK_SWEEP_COMPACT = 4,
};

struct v8_isolate;

typedef void v8_code_handler(const struct v8_code_event *event);
typedef void v8_gc_callback(struct v8_isolate *isolate, enum v8_gc_type type, int flags);

const char *v8_get_version(void) IMPORTED_AS("_ZN2v82V810GetVersionEv");

uint32_t v8_cached_data_version_tag(void)
    IMPORTED_AS("_ZN2v814ScriptCompiler20CachedDataVersionTagEv");

struct v8_isolate *v8_try_get_current(void) IMPORTED_AS("_ZN2v87Isolate13TryGetCurrentEv");

void v8_set_code_handler(struct v8_isolate *isolate, enum v8_event_options options,
                         v8_code_handler *handler)
    IMPORTED_AS("_ZN2v87Isolate22SetJitCodeEventHandlerENS_19JitCodeEventOptionsEPFvPKNS_"
                "12JitCodeEventEE");

void v8_add_gc_prologue(struct v8_isolate *isolate, v8_gc_callback *callback, int types)
    IMPORTED_AS(
        "_ZN2v87Isolate21AddGCPrologueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEES2_");

void v8_add_gc_epilogue(struct v8_isolate *isolate, v8_gc_callback *callback, int types)
    IMPORTED_AS(
        "_ZN2v87Isolate21AddGCEpilogueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEES2_");
