#include "perfdata/encode.h"

#include <sys/mman.h>

size_t encode_begin(GByteArray *out, uint32_t type, uint16_t misc)
{
    struct perf_event_header header = {.type = type, .misc = misc};

    encode_bytes(out, &header, sizeof header);
    return out->len - sizeof header;
}

void encode_end(GByteArray *out, size_t start)
{
    uint16_t size = (uint16_t)(out->len - start);

    memcpy(out->data + start + offsetof(struct perf_event_header, size), &size, sizeof size);
}

size_t encoded_text_size(const char *text)
{
    return (strlen(text) / sizeof(uint64_t) + 1) * sizeof(uint64_t);
}

void encode_text(GByteArray *out, const char *text)
{
    static const char padding[sizeof(uint64_t)];

    encode_bytes(out, text, strlen(text));
    encode_bytes(out, padding, encoded_text_size(text) - strlen(text));
}

static void encode_thread(GByteArray *out, const struct event *event)
{
    encode_u32(out, event->pid);
    encode_u32(out, event->tid);
}

static size_t words_with_marker(struct bytes chain)
{
    return chain.size ? chain.size / sizeof(uint64_t) + 1 : 0;
}

static void encode_chain(GByteArray *out, uint64_t marker, struct bytes chain)
{
    if (!chain.size)
        return;

    encode_u64(out, marker);
    encode_bytes(out, chain.data, chain.size);
}

static void encode_sample(GByteArray *out, const struct event *event)
{
    const struct sample_event *sample = &event->sample;

    encode_begin(out, PERF_RECORD_SAMPLE,
                 sample->in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
    encode_u64(out, encoded_source_id(sample->source));
    encode_u64(out, sample->ip);
    encode_thread(out, event);
    encode_u64(out, event->time);
    encode_u64(out, sample->address);
    encode_u64(out, sample->period);

    encode_u64(out,
               words_with_marker(sample->kernel_chain) + words_with_marker(sample->user_chain));
    encode_chain(out, PERF_CONTEXT_KERNEL, sample->kernel_chain);
    encode_chain(out, PERF_CONTEXT_USER, sample->user_chain);
    encode_u64(out, sample->weight);
}

static void encode_mapping(GByteArray *out, const struct event *event)
{
    const struct mapping_event *mapping = &event->mapping;
    uint16_t mode = event->pid == KERNEL_PID ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;

    encode_begin(out, PERF_RECORD_MMAP2,
                 mode | (mapping->executable ? 0 : PERF_RECORD_MISC_MMAP_DATA));
    encode_thread(out, event);
    encode_u64(out, mapping->start);
    encode_u64(out, mapping->size);
    encode_u64(out, mapping->file_offset);
    encode_u64(out, 0); /* the device */
    encode_u64(out, mapping->inode);
    encode_u64(out, mapping->inode_generation);
    encode_u32(out, PROT_READ | (mapping->executable ? PROT_EXEC : 0));
    encode_u32(out, MAP_PRIVATE);
    encode_text(out, mapping->path);
}

static void encode_task(GByteArray *out, const struct event *event)
{
    encode_begin(out, event->type == EVENT_FORK ? PERF_RECORD_FORK : PERF_RECORD_EXIT, 0);
    encode_u32(out, event->pid);
    encode_u32(out, event->fork.parent_pid);
    encode_u32(out, event->tid);
    encode_u32(out, event->fork.parent_tid);
    encode_u64(out, event->time);
}

static uint16_t switch_flags(const struct event *event)
{
    return (event->context_switch.is_out ? PERF_RECORD_MISC_SWITCH_OUT : 0) |
           (event->context_switch.is_preempted ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0);
}

void encode_event(GByteArray *out, const struct event *event)
{
    size_t start = out->len;
    uint64_t id = encoded_source_id(0);

    switch (event->type) {
    case EVENT_SAMPLE:
        encode_sample(out, event);
        break;
    case EVENT_MAPPING:
        encode_mapping(out, event);
        break;
    case EVENT_NAME:
        encode_begin(out, PERF_RECORD_COMM, event->name.is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0);
        encode_thread(out, event);
        encode_text(out, event->name.text);
        break;
    case EVENT_FORK:
    case EVENT_EXIT:
        encode_task(out, event);
        break;
    case EVENT_LOST:
        encode_begin(out, PERF_RECORD_LOST, 0);
        encode_u64(out, id);
        encode_u64(out, event->lost.count);
        break;
    case EVENT_THROTTLE:
        encode_begin(out, PERF_RECORD_THROTTLE, 0);
        encode_u64(out, event->time);
        encode_u64(out, id);
        encode_u64(out, id); /* of the stream */
        break;
    case EVENT_SWITCH:
        encode_begin(out, PERF_RECORD_SWITCH, switch_flags(event));
        break;
    }

    if (event->type != EVENT_SAMPLE) {
        encode_thread(out, event);
        encode_u64(out, event->time);
        encode_u64(out, id);
    }
    encode_end(out, start);
}
