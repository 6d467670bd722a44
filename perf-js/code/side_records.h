/* Makes scripts, code and changes of a side log's records. A record can refer to earlier ones. */
#pragma once

#include "base/mapped_file.h"
#include "code/feed.h"

struct side_records {
    /* Of the log. The caller sets these, and zeroes the rest. */
    const char *path;
    const struct side_log_header *header;
    bool follows;
    struct warnings *warnings;

    /* What the records have said so far. */
    struct runtime runtime;
    bool has_late_code;    /* the engine logs code some time after it can run */
    const char *dump_name; /* NULL unless `dump` is open */

    struct mapped_file dump;
    GArray *objects; /* by id */
    struct origin_table *origins;
    GHashTable *bytecode_names;
};

enum side_record_outcome {
    SIDE_RECORD_IS_CHANGE,
    SIDE_RECORD_IS_NO_CHANGE, /* it only describes what later ones refer to */
    SIDE_RECORD_IS_DAMAGED,
};

void side_records_init(struct side_records *records);

/* Frees all the scripts and code too. */
void side_records_clear(struct side_records *records);

/* `change->time` comes in as the record's. Code and scripts point into `record`. */
enum side_record_outcome side_records_read(struct side_records *records, uint32_t type,
                                           struct bytes record, struct change *change);
