#include "perfdata/record.h"

#include "perfdata/sample.h"

#define WORD sizeof(uint64_t)

/* The one-word fields that precede a sample's time and its id. */
#define BEFORE_SAMPLE_TIME (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)
#define BEFORE_SAMPLE_ID (BEFORE_SAMPLE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)

/* The one-word fields from a given one to the end of any other record's trailer. */
#define TRAILER_FROM_ID                                                                            \
    (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)
#define TRAILER_FROM_TIME (PERF_SAMPLE_TIME | TRAILER_FROM_ID)
#define TRAILER_FROM_TID (PERF_SAMPLE_TID | TRAILER_FROM_TIME)

static size_t count_fields(const struct perf_event_attr *attr, uint64_t fields)
{
    size_t count = 0;

    /* For so few bits this beats the library call that __builtin_popcount() is on plain x86-64. */
    for (uint64_t left = attr->sample_type & fields; left; left &= left - 1)
        count++;
    return count;
}

static uint64_t trailer_word(const struct perf_event_attr *attr, const struct record *record,
                             uint64_t fields_to_end)
{
    if (!attr->sample_id_all)
        return 0;

    /* In a record that is too short the index wraps, which gives 0. */
    return bytes_u64(record->body, record->body.size / WORD - count_fields(attr, fields_to_end));
}

bool record_type_is_event(uint32_t type)
{
    switch (type) {
    case PERF_RECORD_SAMPLE:
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        return true;
    default:
        return false;
    }
}

uint64_t record_id(const struct perf_event_attr *attr, const struct record *record)
{
    bool is_sample = record->type == PERF_RECORD_SAMPLE;

    if (attr->sample_type & PERF_SAMPLE_IDENTIFIER)
        return is_sample ? bytes_u64(record->body, 0)
                         : trailer_word(attr, record, PERF_SAMPLE_IDENTIFIER);
    if (attr->sample_type & PERF_SAMPLE_ID)
        return is_sample ? bytes_u64(record->body, count_fields(attr, BEFORE_SAMPLE_ID))
                         : trailer_word(attr, record, TRAILER_FROM_ID);
    return 0;
}

uint64_t record_time(const struct perf_event_attr *attr, const struct record *record)
{
    if (!(attr->sample_type & PERF_SAMPLE_TIME))
        return 0;

    uint64_t time = record->type == PERF_RECORD_SAMPLE
                        ? bytes_u64(record->body, count_fields(attr, BEFORE_SAMPLE_TIME))
                        : trailer_word(attr, record, TRAILER_FROM_TIME);

    /* perf has two spellings of "no time". */
    return time == UINT64_MAX ? 0 : time;
}

void record_parse_trailer(const struct perf_event_attr *attr, const struct record *record,
                          struct event *event)
{
    uint64_t thread =
        attr->sample_type & PERF_SAMPLE_TID ? trailer_word(attr, record, TRAILER_FROM_TID) : 0;

    event->time = record_time(attr, record);
    event->pid = (uint32_t)thread;
    event->tid = thread >> 32;
}

/* An MMAP2 has either a build id or a device and an inode, in the same space. */
static void parse_file_identity(struct reader *reader, uint16_t misc, struct mapping_event *mapping)
{
    if (!(misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
        reader_skip(reader, 2 * sizeof(uint32_t));
        mapping->inode = reader_u64(reader);
        mapping->inode_generation = reader_u64(reader);
        return;
    }

    uint8_t size = (uint8_t)reader_u32(reader);
    struct reader id = reader_of(reader_bytes(reader, BUILD_ID_MAX_SIZE));

    mapping->build_id.size = size < BUILD_ID_MAX_SIZE ? size : BUILD_ID_MAX_SIZE;
    reader_copy(&id, mapping->build_id.bytes, mapping->build_id.size);
}

static void parse_mapping(struct reader *reader, const struct record *record, struct event *event)
{
    struct mapping_event *mapping = &event->mapping;

    event->type = EVENT_MAPPING;
    event->pid = reader_u32(reader);
    event->tid = reader_u32(reader);

    /* The records that perf makes up often have no protection bits, but all have this flag. */
    *mapping = (struct mapping_event){.executable = !(record->misc & PERF_RECORD_MISC_MMAP_DATA)};
    mapping->start = reader_u64(reader);
    mapping->size = reader_u64(reader);
    mapping->file_offset = reader_u64(reader);

    if (record->type == PERF_RECORD_MMAP2) {
        parse_file_identity(reader, record->misc, mapping);
        reader_skip(reader, 2 * sizeof(uint32_t)); /* protection and flags */
    }
    mapping->path = reader_string(reader);
}

static void parse_name(struct reader *reader, const struct record *record, struct event *event)
{
    event->type = EVENT_NAME;
    event->pid = reader_u32(reader);
    event->tid = reader_u32(reader);
    event->name.text = reader_string(reader);
    event->name.is_exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
}

static void parse_task(struct reader *reader, const struct record *record, struct event *event)
{
    event->type = record->type == PERF_RECORD_FORK ? EVENT_FORK : EVENT_EXIT;
    event->pid = reader_u32(reader);
    event->fork.parent_pid = reader_u32(reader);
    event->tid = reader_u32(reader);
    event->fork.parent_tid = reader_u32(reader);
}

static bool is_from_guest(const struct record *record)
{
    unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

    return mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER;
}

enum parse_result record_parse(const struct perf_event_attr *attr, const struct record *record,
                               struct event *event, struct sample_links *links)
{
    *links = (struct sample_links){0};

    if (record->type == PERF_RECORD_SAMPLE) {
        event->time = record_time(attr, record);
        return sample_parse(attr, record, event, links) ? PARSE_EVENT : PARSE_CORRUPT;
    }

    struct reader reader = reader_of(record->body);
    record_parse_trailer(attr, record, event);

    switch (record->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        if (is_from_guest(record))
            return PARSE_IGNORED;
        parse_mapping(&reader, record, event);
        break;
    case PERF_RECORD_COMM:
        parse_name(&reader, record, event);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        parse_task(&reader, record, event);
        break;
    case PERF_RECORD_LOST:
        event->type = EVENT_LOST;
        reader_skip(&reader, WORD); /* an id */
        event->lost.count = reader_u64(&reader);
        break;
    case PERF_RECORD_LOST_SAMPLES:
        if (record->misc & RECORD_MISC_LOST_SAMPLES_BPF)
            return PARSE_IGNORED;
        event->type = EVENT_LOST;
        event->lost.count = reader_u64(&reader);
        break;
    case PERF_RECORD_THROTTLE:
        event->type = EVENT_THROTTLE;
        break;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        event->type = EVENT_SWITCH;
        event->context_switch.is_out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
        event->context_switch.is_preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
        break;
    default:
        return PARSE_IGNORED;
    }

    return reader.failed ? PARSE_CORRUPT : PARSE_EVENT;
}
