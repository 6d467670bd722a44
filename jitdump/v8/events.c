#include "v8/events.h"

#include "agent/clock.h"
#include "agent/log.h"
#include "agent/records.h"
#include "v8/code.h"
#include "v8/deopts.h"
#include "v8/opcodes.h"

#define BUILTIN_PREFIX "Builtin:"
#define HANDLER_PREFIX "BytecodeHandler:"
#define GC_PAUSES (V8_GC_SCAVENGE | V8_GC_MINOR_MARK_SWEEP | V8_GC_MARK_SWEEP_COMPACT)

/* V8 sends everything but moves on the isolate's own thread. */
static __thread struct {
    uint32_t index;
    bool logs_builtins;
    uint64_t gc_start;
} this_isolate;

/* Logs code that belongs to no JavaScript function. */
static void log_other_code(struct span name, struct span instructions)
{
    bool is_handler = span_starts_with(name, HANDLER_PREFIX);

    if (is_handler)
        opcodes_add_handler((struct span){(const char *)name.data + strlen(HANDLER_PREFIX),
                                          name.size - strlen(HANDLER_PREFIX)});

    if ((is_handler || span_starts_with(name, BUILTIN_PREFIX)) && !this_isolate.logs_builtins)
        return;

    record_code(&(struct code_description){.name = name, .instructions = instructions});
}

static struct span name_of(const struct v8_code_event *event)
{
    return (struct span){event->name.text, event->name.size};
}

static void log_added(const struct v8_code_event *event)
{
    struct span code = {event->code_start, event->code_size};
    struct v8_function function = {
        .isolate = this_isolate.index,
        .shared = event->function && event->code_type != V8_WASM_CODE ? *event->function : 0,
        .name = name_of(event),
    };

    function.script = script_log(function.isolate, function.shared);

    if (event->code_type == V8_BYTE_CODE)
        code_log_trampoline(&function, bytecode_log_event(&function, code));
    else if (function.shared)
        code_log_event(&function, code);
    else
        log_other_code(function.name, code);
}

static void log_moved(const struct v8_code_event *event)
{
    record_move((uintptr_t)event->code_start, (uintptr_t)event->new_code_start, event->code_size);
}

static void on_code_event(const struct v8_code_event *event)
{
    /* Most events are source positions, one by one. The agent copies whole tables instead. */
    if (event->type != V8_CODE_ADDED && event->type != V8_CODE_MOVED)
        return;

    if (event->type == V8_CODE_ADDED && event->code_type == V8_JIT_CODE && event->function &&
        code_is_optimized(name_of(event)))
        deopts_expect();

    if (event->code_size == 0 || !log_lock())
        return;

    if (event->type == V8_CODE_ADDED)
        log_added(event);
    else
        log_moved(event);
    log_unlock();
}

static void on_gc_start(struct v8_isolate *isolate, enum v8_gc_type type, int flags)
{
    (void)isolate;
    (void)type;
    (void)flags;

    this_isolate.gc_start = clock_now();
}

static void on_gc_end(struct v8_isolate *isolate, enum v8_gc_type type, int flags)
{
    (void)isolate;
    (void)flags;

    if (!log_lock())
        return;

    record_gc(this_isolate.index, type == V8_GC_MARK_SWEEP_COMPACT ? SIDE_GC_MAJOR : SIDE_GC_MINOR,
              this_isolate.gc_start);
    log_unlock();
}

void events_listen(struct v8_isolate *isolate, struct event_options options)
{
    if (!log_lock())
        return;

    this_isolate.index = record_isolate();
    this_isolate.logs_builtins = options.builtins;
    log_unlock();

    if (v8_add_gc_prologue && v8_add_gc_epilogue) {
        v8_add_gc_prologue(isolate, on_gc_start, GC_PAUSES);
        v8_add_gc_epilogue(isolate, on_gc_end, GC_PAUSES);
    }

    v8_set_code_handler(isolate,
                        options.existing_code ? V8_EVENTS_WITH_EXISTING : V8_EVENTS_FROM_NOW,
                        on_code_event);

    if (options.existing_code && log_lock()) {
        opcodes_give_up();
        log_unlock();
    }
}
