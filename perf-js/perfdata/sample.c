#include "perfdata/sample.h"

#include "base/units.h"
#include "perfdata/event_names.h"

#define WORD sizeof(uint64_t)

static inline uint64_t read_if(struct reader *reader, uint64_t is_present)
{
    return is_present ? reader_u64(reader) : 0;
}

/* The period of a sample that does not state one. */
static uint64_t period_of_attr(const struct perf_event_attr *attr)
{
    if (!attr->freq)
        return attr->sample_period;

    /* The kernel turns a clock's frequency into a fixed period. Other periods vary. */
    return event_is_clock(attr) && attr->sample_freq ? NANOSECONDS_PER_SECOND / attr->sample_freq
                                                     : 1;
}

static void parse_counters(struct reader *reader, uint64_t format, struct sample_links *links)
{
    size_t times =
        !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) + !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
    uint64_t count = 1;

    /* A group has its times once, in front. A lone counter has them after its value. */
    if (format & PERF_FORMAT_GROUP) {
        count = reader_u64(reader);
        reader_skip(reader, times * WORD);
        times = 0;
    }

    bool has_id = format & PERF_FORMAT_ID;
    links->counter_id_index = has_id ? 1 + times : 0;
    links->counter_size = (1 + times + has_id + !!(format & PERF_FORMAT_LOST)) * WORD;
    links->counters = reader_array(reader, count, links->counter_size);
}

/* The user part comes last and is most of a chain, so its entries are never looked at. */
static void split_chain(struct bytes chain, struct sample_event *sample, struct sample_links *links)
{
    size_t count = chain.size / WORD;

    for (size_t index = 0; index < count;) {
        uint64_t context = bytes_u64(chain, index);

        if (context >= (uint64_t)PERF_CONTEXT_MAX)
            index++;
        else
            context = PERF_CONTEXT_USER;

        if (context == (uint64_t)PERF_CONTEXT_USER) {
            sample->user_chain = bytes_slice(chain, index * WORD, (count - index) * WORD);
            return;
        }
        if (context == CONTEXT_USER_DEFERRED) {
            links->cookie = bytes_u64(chain, index);
            return;
        }

        size_t start = index;
        while (index < count && bytes_u64(chain, index) < (uint64_t)PERF_CONTEXT_MAX)
            index++;
        if (context == (uint64_t)PERF_CONTEXT_KERNEL)
            sample->kernel_chain = bytes_slice(chain, start * WORD, (index - start) * WORD);
    }
}

static void parse_chain(struct reader *reader, const struct perf_event_attr *attr,
                        struct sample_event *sample, struct sample_links *links)
{
    uint64_t count = reader_u64(reader);

    split_chain(reader_array(reader, count, WORD), sample, links);
    sample->has_user_chain = !attr->exclude_callchain_user;

    /* perf_callchain_store() has one limit for both parts, and does not count the markers. */
    size_t limit = attr->sample_max_stack ? attr->sample_max_stack : PERF_MAX_STACK_DEPTH;
    sample->chain_is_cut = (sample->kernel_chain.size + sample->user_chain.size) / WORD >= limit;
}

static void skip_branches(struct reader *reader, uint64_t branch_type)
{
    uint64_t count = reader_u64(reader);

    read_if(reader, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX);
    reader_array(reader, count, sizeof(struct perf_branch_entry));
    if (branch_type & BRANCH_SAMPLE_COUNTERS)
        reader_array(reader, count, WORD);
}

static struct bytes parse_stack(struct reader *reader)
{
    struct bytes dump = reader_bytes(reader, reader_u64(reader));
    struct reader valid = reader_of(dump);
    struct bytes stack = reader_bytes(&valid, read_if(reader, dump.size));

    reader->failed |= valid.failed;
    return stack;
}

bool sample_parse(const struct perf_event_attr *attr, const struct record *record,
                  struct event *event, struct sample_links *links)
{
    struct reader reader = reader_of(record->body);
    struct sample_event *sample = &event->sample;
    uint64_t fields = attr->sample_type;

    event->type = EVENT_SAMPLE;
    *sample = (struct sample_event){0};

    read_if(&reader, fields & PERF_SAMPLE_IDENTIFIER);
    sample->ip = read_if(&reader, fields & PERF_SAMPLE_IP);
    event->pid = fields & PERF_SAMPLE_TID ? reader_u32(&reader) : 0;
    event->tid = fields & PERF_SAMPLE_TID ? reader_u32(&reader) : 0;
    read_if(&reader, fields & PERF_SAMPLE_TIME);
    sample->address = read_if(&reader, fields & PERF_SAMPLE_ADDR);
    read_if(&reader, fields & PERF_SAMPLE_ID);
    read_if(&reader, fields & PERF_SAMPLE_STREAM_ID);
    read_if(&reader, fields & PERF_SAMPLE_CPU);

    uint64_t period = fields & PERF_SAMPLE_PERIOD ? reader_u64(&reader) : period_of_attr(attr);
    sample->period = period ? period : 1;

    if (fields & PERF_SAMPLE_READ)
        parse_counters(&reader, attr->read_format, links);
    if (fields & PERF_SAMPLE_CALLCHAIN)
        parse_chain(&reader, attr, sample, links);
    if (fields & PERF_SAMPLE_RAW)
        sample->raw = reader_bytes(&reader, reader_u32(&reader));
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        skip_branches(&reader, attr->branch_sample_type);

    uint64_t abi = read_if(&reader, fields & PERF_SAMPLE_REGS_USER);
    if (abi != PERF_SAMPLE_REGS_ABI_NONE) {
        sample->register_mask = attr->sample_regs_user;
        sample->registers =
            reader_array(&reader, __builtin_popcountll(sample->register_mask), WORD);
    }
    if (fields & PERF_SAMPLE_STACK_USER)
        sample->stack = parse_stack(&reader);

    /* Read as 64-bit code and words, the state of a 32-bit process would give false callers. */
    if (abi == PERF_SAMPLE_REGS_ABI_32) {
        sample->register_mask = 0;
        sample->registers = sample->stack = (struct bytes){0};
    }

    /* The structured form has the plain weight in its low half. No later field is of use. */
    sample->weight = read_if(&reader, fields & PERF_SAMPLE_WEIGHT_TYPE);
    if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
        sample->weight &= UINT32_MAX;

    /* An address in a guest or a hypervisor would be misnamed by the host's symbols. */
    unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    sample->in_kernel = mode == PERF_RECORD_MISC_KERNEL;
    if (mode > PERF_RECORD_MISC_USER)
        sample->ip = 0;

    return !reader.failed;
}
