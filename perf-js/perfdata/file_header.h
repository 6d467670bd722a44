/* Reads what surrounds the records of a perf.data: its header, attrs and feature sections. */
#pragma once

#include "perfdata/metadata.h"
#include "perfdata/record_stream.h"

struct file_layout {
    struct record_range records;
    bool is_pipe_mode;   /* the metadata is still to come, in records */
    bool has_more_files; /* this is the file "data" of a --threads folder */
};

/* If the input is not a perf.data, the error says what it looks like. */
bool file_header_read(struct input *input, struct file_layout *layout, struct metadata *metadata,
                      struct warnings *warnings, GError **error);
