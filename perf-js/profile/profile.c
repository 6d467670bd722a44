#include "profile/profile.h"

#include "base/compare.h"
#include "base/hash.h"
#include "base/text.h"

static const struct {
    const char *name;
    enum tier tier;
} labels[LABEL_COUNT] = {
    [LABEL_TRUNCATED] = {"(truncated)", TIER_UNKNOWN},
    [LABEL_CALLER_LOST] = {"(caller lost)", TIER_UNKNOWN},
    [LABEL_INTERPRETED] = {"(interpreted)", TIER_IGNITION},
    [LABEL_UNKNOWN] = {"(unknown)", TIER_UNKNOWN},
    [LABEL_UNKNOWN_KERNEL] = {"(kernel)", TIER_KERNEL},
};

static uint64_t hash_position(uint64_t hash, struct source_position position)
{
    return hash_add(hash_add(hash, (uint32_t)position.line), (uint32_t)position.column);
}

static bool positions_are_equal(struct source_position left, struct source_position right)
{
    return left.line == right.line && left.column == right.column;
}

static guint hash_function(gconstpointer key)
{
    const struct function *function = key;
    uint64_t hash = hash_add(function->script_key, (uintptr_t)function->name);

    return hash_finish(hash_position(hash_add(hash, (uintptr_t)function->url), function->position));
}

static gboolean functions_are_equal(gconstpointer left_key, gconstpointer right_key)
{
    const struct function *left = left_key;
    const struct function *right = right_key;

    return left->kind == right->kind && left->name == right->name && left->url == right->url &&
           positions_are_equal(left->position, right->position) &&
           left->script_key == right->script_key;
}

static guint hash_frame(gconstpointer key)
{
    const struct frame *frame = key;
    uint64_t hash = hash_add(hash_add(frame->function, frame->tier), frame->inlined_into);

    return hash_finish(hash_position(hash_add(hash, (uint32_t)frame->offset), frame->position));
}

static gboolean frames_are_equal(gconstpointer left_key, gconstpointer right_key)
{
    const struct frame *left = left_key;
    const struct frame *right = right_key;

    return left->function == right->function && left->inlined_into == right->inlined_into &&
           left->tier == right->tier && positions_are_equal(left->position, right->position) &&
           left->offset == right->offset && left->end_offset == right->end_offset &&
           left->opcode == right->opcode;
}

static uint32_t intern(GHashTable *numbers, GPtrArray *items, const void *item, size_t size)
{
    gpointer number = NULL;

    if (g_hash_table_lookup_extended(numbers, item, NULL, &number))
        return GPOINTER_TO_UINT(number);

    gpointer copy = g_memdup2(item, size);
    g_hash_table_insert(numbers, copy, number_key(items->len));
    g_ptr_array_add(items, copy);
    return items->len - 1;
}

uint32_t profile_intern_function(struct profile *profile, const struct function *function)
{
    return intern(profile->function_numbers, profile->functions, function, sizeof *function);
}

uint32_t profile_intern_frame(struct profile *profile, const struct frame *frame)
{
    return intern(profile->frame_numbers, profile->frames, frame, sizeof *frame);
}

uint32_t profile_find_function(const struct profile *profile, const struct function *function)
{
    gpointer number = NULL;

    if (!g_hash_table_lookup_extended(profile->function_numbers, function, NULL, &number))
        return NO_FUNCTION;
    return GPOINTER_TO_UINT(number);
}

uint32_t profile_intern_plain_frame(struct profile *profile, const struct function *function)
{
    struct frame frame = {
        .function = profile_intern_function(profile, function),
        .inlined_into = NO_FUNCTION,
        .tier = function->tier,
        .url = function->url,
        .offset = NO_BYTECODE,
        .end_offset = NO_BYTECODE,
    };

    return profile_intern_frame(profile, &frame);
}

static void free_function(gpointer data)
{
    struct function *function = data;

    g_clear_pointer(&function->listing, g_array_unref);
    g_free(function);
}

static void free_thread(gpointer data)
{
    struct thread *thread = data;

    g_array_unref(thread->registers);
    g_array_unref(thread->blocks);
    g_array_unref(thread->samples);
    g_free(thread);
}

struct thread *profile_add_thread(struct profile *profile, uint32_t pid, uint32_t tid)
{
    struct thread *thread = g_new(struct thread, 1);

    *thread = (struct thread){
        .pid = pid,
        .tid = tid,
        .name = string_intern(""),
        .context_index = -1,
        .samples = g_array_new(FALSE, FALSE, sizeof(struct sample)),
        .blocks = g_array_new(FALSE, FALSE, sizeof(struct block)),
        .registers = g_array_new(FALSE, FALSE, sizeof(struct sample_registers)),
    };
    g_ptr_array_add(profile->threads, thread);
    return thread;
}

int compare_threads_by_samples(gconstpointer left, gconstpointer right)
{
    return COMPARE((*(struct thread *const *)right)->samples->len,
                   (*(struct thread *const *)left)->samples->len);
}

bool thread_runs_javascript(const struct profile *profile, const struct thread *thread)
{
    for (guint i = 0; i < thread->samples->len; i++) {
        for (uint32_t stack = thread_sample(thread, i)->stack; stack != TRIE_ROOT;
             stack = stack_parent(profile, stack)) {
            if (stack_function(profile, stack)->kind == FUNCTION_JS)
                return true;
        }
    }
    return false;
}

GPtrArray *profile_javascript_threads(const struct profile *profile)
{
    g_autoptr(GPtrArray) sampled = g_ptr_array_new();
    g_autoptr(GPtrArray) scripted = g_ptr_array_new();

    for (guint i = 0; i < profile->threads->len; i++) {
        struct thread *thread = g_ptr_array_index(profile->threads, i);

        if (thread->samples->len)
            g_ptr_array_add(thread_runs_javascript(profile, thread) ? scripted : sampled, thread);
    }

    GPtrArray *threads = g_ptr_array_ref(scripted->len ? scripted : sampled);
    g_ptr_array_sort(threads, compare_threads_by_samples);
    return threads;
}

struct profile *profile_new(void)
{
    struct profile *profile = g_new0(struct profile, 1);

    profile->functions = g_ptr_array_new_with_free_func(free_function);
    profile->frames = g_ptr_array_new_with_free_func(g_free);
    profile->threads = g_ptr_array_new_with_free_func(free_thread);
    profile->events = g_array_new(FALSE, TRUE, sizeof(struct event_count));
    profile->milestones = g_array_new(FALSE, FALSE, sizeof(struct milestone));
    profile->collections = g_array_new(FALSE, FALSE, sizeof(struct collection));
    profile->texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    profile->warnings = warnings_new();
    profile->function_numbers = g_hash_table_new(hash_function, functions_are_equal);
    profile->frame_numbers = g_hash_table_new(hash_frame, frames_are_equal);
    trie_init(&profile->stacks);

    for (size_t i = 0; i < LABEL_COUNT; i++) {
        struct function label = {
            .kind = FUNCTION_LABEL,
            .name = string_intern(labels[i].name),
            .url = string_intern(""),
            .tier = labels[i].tier,
        };

        profile_intern_plain_frame(profile, &label);
    }

    return profile;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;

    trie_clear(&profile->stacks);
    g_hash_table_unref(profile->frame_numbers);
    g_hash_table_unref(profile->function_numbers);
    g_ptr_array_unref(profile->texts);
    warnings_free(profile->warnings);
    g_array_unref(profile->collections);
    g_array_unref(profile->milestones);
    g_array_unref(profile->events);
    g_ptr_array_unref(profile->threads);
    g_ptr_array_unref(profile->frames);
    g_ptr_array_unref(profile->functions);
    g_free(profile);
}

const char *function_name(const struct function *function)
{
    return *function->name ? function->name : "(anonymous)";
}

const char *frame_inlined_into(const struct profile *profile, const struct frame *frame)
{
    if (frame->inlined_into == NO_FUNCTION)
        return NULL;
    return function_name(profile_function(profile, frame->inlined_into));
}
