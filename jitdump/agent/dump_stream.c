#include "agent/dump_stream.h"

#include <errno.h>
#include <sys/param.h>

#include "agent/buffer.h"
#include "agent/log.h"
#include "format/jitdump.h"

#define MAX_RECORD_SIZE (1U << 30)

static code_recorder *record_load;
static struct buffer item;       /* the header or record that is arriving */
static struct buffer debug_info; /* a whole record, which comes before the code that it is for */
static size_t wanted;            /* the item's size, as far as it is known */
static bool has_header;
static bool has_failed;

void dump_stream_start(code_recorder *recorder)
{
    record_load = recorder;
    item.size = debug_info.size = 0;
    wanted = sizeof(struct jitdump_header);
    has_header = false;
}

static void fail(int error)
{
    has_failed = true;
    if (log_lock()) {
        log_stop(error);
        log_unlock();
    }
}

static struct span debug_info_for(uint64_t address)
{
    size_t start = sizeof(struct jitdump_record);

    if (debug_info.size < start + sizeof address ||
        memcmp(debug_info.data + start, &address, sizeof address) != 0)
        return (struct span){0};
    return (struct span){debug_info.data + start, debug_info.size - start};
}

static void take_load(void)
{
    const struct jitdump_code_load *load = (const void *)item.data;

    if (item.size < sizeof *load || load->size > item.size - sizeof *load) {
        fail(EBADMSG);
        return;
    }

    const char *name = item.data + sizeof *load;
    struct code_description code = {
        .name = {name, strnlen(name, item.size - sizeof *load - load->size)},
        .instructions = {(const void *)(uintptr_t)load->address, load->size},
        .copy = item.data + item.size - load->size,
        .debug_info = debug_info_for(load->address),
        .start_time = load->record.time,
    };

    if (load->size && log_lock()) {
        record_load(&code);
        log_unlock();
    }
    debug_info.size = 0;
}

static void take_move(void)
{
    const struct jitdump_code_move *move = (const void *)item.data;

    if (item.size < sizeof *move) {
        fail(EBADMSG);
    } else if (log_lock()) {
        record_move(move->old_address, move->new_address, move->size);
        log_unlock();
    }
}

static void take_record(uint32_t type)
{
    if (type == JITDUMP_CODE_LOAD) {
        take_load();
    } else if (type == JITDUMP_CODE_MOVE) {
        take_move();
    } else if (type == JITDUMP_DEBUG_INFO) {
        struct buffer spare = debug_info;

        debug_info = item;
        item = spare;
    }
}

/* All that was wanted has come: either the whole item, or the start that gives its size. */
static void advance(void)
{
    const struct jitdump_header *header = (const void *)item.data;
    const struct jitdump_record *record = (const void *)item.data;
    size_t size = has_header ? record->size : header->size;

    if (size < item.size || size > MAX_RECORD_SIZE ||
        (!has_header && header->magic != JITDUMP_MAGIC)) {
        fail(EBADMSG);
        return;
    }

    if (size > item.size) {
        wanted = size;
        return;
    }

    if (has_header)
        take_record(record->type);

    has_header = true;
    item.size = 0;
    wanted = sizeof *record;
}

void dump_stream_add(struct span bytes)
{
    int error = errno;

    for (size_t done = 0; done < bytes.size && !has_failed;) {
        size_t size = MIN(bytes.size - done, wanted - item.size);

        buffer_append(&item, (const char *)bytes.data + done, size);
        done += size;

        if (item.has_failed)
            fail(ENOMEM);
        else if (item.size == wanted)
            advance();
    }

    errno = error;
}
