#include "record/blocks.h"

#include "base/hash.h"
#include "base/thread_state.h"
#include "base/x86_64.h"
#include "perfdata/own_recording.h"
#include "record/sampler.h"

#include <errno.h>
#include <event-parse.h>
#include <fcntl.h>
#include <linux/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

struct blocks {
    struct tep_handle *formats;
    struct tep_format_field *state;  /* of sched_switch */
    struct tep_format_field *number; /* of sys_enter */
    GHashTable *calls;               /* tid to the number of its latest system call, plus 1 */
};

static int open_tracefs(void)
{
    int root = open("/sys/kernel/tracing", O_PATH | O_CLOEXEC);

    if (root >= 0 && faccessat(root, "events", X_OK, 0) == 0)
        return root;
    if (root >= 0)
        close(root);

    /* This mount is attached nowhere, and goes with its descriptor. */
    int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);
    if (context < 0)
        return -1;

    syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0);
    root = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0);
    close(context);
    return root;
}

static struct tep_format_field *read_field(struct tep_handle *formats, int tracefs,
                                           const char *system, const char *name, const char *field)
{
    g_autofree char *path =
        g_strdup_printf("/proc/self/fd/%d/events/%s/%s/format", tracefs, system, name);
    g_autofree char *text = NULL;
    size_t size = 0;

    if (!g_file_get_contents(path, &text, &size, NULL))
        return NULL;

    tep_parse_event(formats, text, size, system);
    struct tep_event *event = tep_find_event_by_name(formats, system, name);
    return event ? tep_find_field(event, field) : NULL;
}

struct blocks *blocks_new(GError **error)
{
    struct blocks *blocks = g_new0(struct blocks, 1);
    int tracefs = open_tracefs();

    blocks->formats = tep_alloc();
    blocks->calls = number_table_new(NULL);
    if (tracefs >= 0) {
        blocks->state = read_field(blocks->formats, tracefs, "sched", "sched_switch", "prev_state");
        blocks->number = read_field(blocks->formats, tracefs, "raw_syscalls", "sys_enter", "id");
        close(tracefs);
    }

    if (blocks->state && blocks->number)
        return blocks;

    blocks_free(blocks);
    fail(error, "--off-cpu needs the kernel's tracepoints sched_switch and sys_enter, and cannot "
                "read them. " BLOCKS_PRIVILEGE_HINT);
    return NULL;
}

void blocks_free(struct blocks *blocks)
{
    tep_free(blocks->formats);
    g_hash_table_unref(blocks->calls);
    g_free(blocks);
}

uint64_t blocks_switch_tracepoint(const struct blocks *blocks)
{
    return (uint64_t)blocks->state->event->id;
}

uint64_t blocks_call_tracepoint(const struct blocks *blocks)
{
    return (uint64_t)blocks->number->event->id;
}

static uint64_t field_value(struct tep_format_field *field, struct bytes payload)
{
    unsigned long long value = 0;

    if (bytes_slice(payload, (uint64_t)field->offset, (uint64_t)field->size).data)
        tep_read_number_field(field, payload.data, &value);
    return value;
}

void blocks_see_call(struct blocks *blocks, const struct event *event)
{
    g_hash_table_insert(blocks->calls, number_key(event->tid),
                        number_key(field_value(blocks->number, event->sample.raw) + 1));
}

void blocks_forget_thread(struct blocks *blocks, uint32_t tid)
{
    g_hash_table_remove(blocks->calls, number_key(tid));
}

/* The state has a bit for each letter of ps. The others mean that it died or was preempted. */
static char blocked_state(uint64_t state)
{
    static const char letters[] = {'S', 'D', 'T', 't', 0, 0, 0, 'I'};

    for (size_t bit = 0; bit < sizeof letters; bit++) {
        if (state >> bit & 1)
            return letters[bit];
    }
    return 0;
}

/* Until a call returns, the kernel keeps -ENOSYS in the place of its result. */
static bool is_in_system_call(const struct sample_event *sample)
{
    struct thread_state state = {.register_mask = sample->register_mask,
                                 .registers = sample->registers};
    uint64_t result = 0;

    return thread_state_register(&state, REGISTER_AX, &result) && result == (uint64_t)-ENOSYS;
}

bool blocks_explain(const struct blocks *blocks, struct event *event)
{
    struct sample_event *sample = &event->sample;
    struct block_reason reason = {-1, blocked_state(field_value(blocks->state, sample->raw))};

    if (is_in_system_call(sample))
        reason.system_call =
            (int32_t)(GPOINTER_TO_SIZE(g_hash_table_lookup(blocks->calls, number_key(event->tid))) -
                      1);

    sample->source = SOURCE_OFF_CPU;
    sample->address = block_reason_pack(reason);
    return reason.state != 0;
}
