/*
 * The model that every input becomes and every output reads: interned functions, frames and
 * stacks, and each thread's samples. Its strings are interned too.
 */
#pragma once

#include "base/error.h"
#include "base/units.h"
#include "engines/engine.h"
#include "profile/timing.h"
#include "profile/trie.h"

#define NO_FUNCTION UINT32_MAX
#define NO_FRAME UINT32_MAX

enum function_kind {
    FUNCTION_JS,     /* JavaScript or Wasm */
    FUNCTION_NATIVE, /* all other code: builtins, regular expressions, C++, the kernel */
    FUNCTION_LABEL,
};

/* Frames that say what is not known. Each is the number of its function, and of its frame. */
enum label {
    LABEL_TRUNCATED,
    LABEL_CALLER_LOST,
    LABEL_INTERPRETED,
    LABEL_UNKNOWN,
    LABEL_UNKNOWN_KERNEL,
    LABEL_COUNT,
};

struct function {
    enum function_kind kind;
    const char *name; /* "" if it is anonymous */
    const char *url;  /* for native code its module, or "" */
    struct source_position position;
    uint64_t script_key;
    bool is_runtime; /* JavaScript that is part of the runtime */

    /* Frames, one for each instruction of its bytecode. NULL unless details were asked for. */
    GArray *listing;

    /* The UTF-8 text of the file at its url. Empty unless it is known and details were asked for.
     */
    struct bytes source;

    /* What the engine said of it. Only while the profile is being loaded. */
    const struct js_function *origin;

    /* For all but FUNCTION_JS. */
    enum tier tier;
    enum code_role role;
    enum activity activity;
    enum trait trait;
    bool is_engine; /* native code of the engine itself, and not of the runtime around it */
};

struct frame {
    uint32_t function;
    uint32_t inlined_into; /* the function whose code holds it, or NO_FUNCTION */
    enum tier tier;

    const char *url; /* its function's, unless a bundler has moved code between files */

    /* As in struct js_location. */
    struct source_position position;
    int32_t offset;
    int32_t end_offset;
    const char *opcode;
};

struct sample {
    uint64_t time;    /* in nanoseconds, on the recording's clock */
    uint64_t weight;  /* its period */
    uint32_t stack;   /* a node of `stacks`, whose items are frames */
    uint32_t idle_us; /* how long the thread was off the CPU since its previous sample */
};

struct sample_registers {
    uint64_t pc;
    uint64_t top_of_stack; /* the word there if it points at code; otherwise 0 */
};

/* A time that a thread was blocked. */
struct block {
    uint64_t duration_ns;
    const char *reason;
    uint32_t stack;
};

struct thread {
    uint32_t pid;
    uint32_t tid;
    const char *name;
    int context_index; /* of its isolate, or -1 */
    uint64_t missed_samples;
    GArray *samples;   /* of struct sample, in time order */
    GArray *blocks;    /* of struct block */
    GArray *registers; /* of struct sample_registers, one for each sample; empty unless asked for */
    struct spread sample_bias;     /* how late the samples were */
    struct spread sample_duration; /* how long their stacks took to walk */

    /* Known if the profile has context switches. */
    uint64_t running_ns;
    uint64_t waiting_ns; /* for a CPU */
    uint64_t blocked_ns;
};

/* A function was compiled, or left optimised code. */
struct milestone {
    uint64_t time;     /* 0 if it is older than the recording */
    uint32_t function; /* whose code it is */
    uint32_t pid;
    int context_index; /* of the isolate, or -1 */
    enum tier tier;
    uint64_t size; /* of the code */

    /* For a deoptimisation; otherwise NO_FRAME and NULL. */
    uint32_t frame; /* where it happened, which may be in an inlined function */
    const char *deopt_kind;
    const char *reason;
};

/* A pause for garbage collection. */
struct collection {
    uint64_t time;
    uint64_t duration_ns;
    uint32_t pid;
    int context_index;
    bool is_major;
};

struct event_count {
    const char *name;
    uint64_t samples;
    bool is_reported;
};

/* How the stacks were recorded, which tells how to get better ones. */
enum stack_source {
    STACKS_NONE,
    STACKS_FRAME_POINTERS,
    STACKS_UNWOUND,
};

struct profile {
    GPtrArray *functions; /* of struct function */
    GPtrArray *frames;    /* of struct frame */
    struct trie stacks;
    GPtrArray *threads; /* of struct thread */

    /* In time order within each process. Compilations only if details were asked for. */
    GArray *milestones;
    GArray *collections;
    bool has_deopts; /* they were being logged */

    GArray *events;       /* of struct event_count: all in the file, unfiltered */
    const char *event;    /* the one that the samples are of */
    bool weight_is_time;  /* weights are nanoseconds */
    uint64_t interval_ns; /* between samples of a busy thread; 0 if unknown */
    enum stack_source stack_source;
    uint32_t stack_copy_size; /* the bytes of stack that perf copied with each sample, or 0 */
    bool is_from_timers;      /* and not from the kernel's sampler */
    bool is_imported;         /* from a .cpuprofile */
    bool has_switches;
    bool has_blocks;
    uint64_t lost;
    uint64_t throttled;

    const char *command; /* that was profiled; may be NULL */
    const char *engine;  /* with its version; may be NULL */
    struct warnings *warnings;

    GPtrArray *texts; /* of GBytes, which the functions' sources point into */
    GHashTable *function_numbers;
    GHashTable *frame_numbers;
};

struct profile *profile_new(void);
void profile_free(struct profile *profile);

/* These give the number of an equal one, which they add if need be. */
uint32_t profile_intern_function(struct profile *profile, const struct function *function);
uint32_t profile_intern_frame(struct profile *profile, const struct frame *frame);

/* The number of an equal function, or NO_FUNCTION. */
uint32_t profile_find_function(const struct profile *profile, const struct function *function);

/* The only frame of a function that has no positions. */
uint32_t profile_intern_plain_frame(struct profile *profile, const struct function *function);

struct thread *profile_add_thread(struct profile *profile, uint32_t pid, uint32_t tid);

/* Puts the busiest first, for g_ptr_array_sort(). */
int compare_threads_by_samples(gconstpointer left, gconstpointer right);

bool thread_runs_javascript(const struct profile *profile, const struct thread *thread);

/* The threads that ran JavaScript or, if none did, all that have samples. Busiest first. */
GPtrArray *profile_javascript_threads(const struct profile *profile);

static inline const struct function *profile_function(const struct profile *profile,
                                                      uint32_t number)
{
    return g_ptr_array_index(profile->functions, number);
}

static inline const struct frame *profile_frame(const struct profile *profile, uint32_t number)
{
    return g_ptr_array_index(profile->frames, number);
}

/* The innermost frame of a stack, and the stack without it. */
static inline uint32_t stack_frame(const struct profile *profile, uint32_t stack)
{
    return profile->stacks.nodes[stack].item;
}

static inline uint32_t stack_parent(const struct profile *profile, uint32_t stack)
{
    return profile->stacks.nodes[stack].parent;
}

static inline const struct function *stack_function(const struct profile *profile, uint32_t stack)
{
    return profile_function(profile, profile_frame(profile, stack_frame(profile, stack))->function);
}

static inline const struct sample *thread_sample(const struct thread *thread, size_t index)
{
    return &g_array_index(thread->samples, struct sample, index);
}

/* The name to show, which is never empty. */
const char *function_name(const struct function *function);

/* The name of the function that the frame is inlined into, or NULL. */
const char *frame_inlined_into(const struct profile *profile, const struct frame *frame);
