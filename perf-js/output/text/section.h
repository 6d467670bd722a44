/* The sections of the text report, and the cells that they share. */
#pragma once

#include "output/format.h"
#include "output/text_parts.h"

#include <inttypes.h>

struct report {
    const struct profile *profile;
    const struct summary *summary;
    const struct output_options *options;
    FILE *out;
};

/* Each writes nothing if it has nothing to say. */
void section_heading(const struct report *report);
void section_quality(const struct report *report);
void section_tiers(const struct report *report);
void section_states(const struct report *report);
void section_functions(const struct report *report);
void section_bytecodes(const struct report *report);
void section_native(const struct report *report);
void section_runtime_calls(const struct report *report);
void section_off_cpu(const struct report *report);
void section_threads(const struct report *report);
void section_trees(const struct report *report);
void section_deopts(const struct report *report);
void section_findings(const struct report *report);

/* How many of the available rows to show. */
guint row_count(const struct report *report, guint available);

/* An amount takes two columns: its samples and its share. */
void add_amount_columns(struct table *table, const char *count_title, const char *share_title);
void add_amount(struct table *table, const struct report *report, struct amount amount);

void add_share(struct table *table, const struct report *report, struct amount amount);
void add_source(struct table *table, const char *url, struct source_position position);

/* The cell is empty unless the duration is known. */
void add_duration(struct table *table, uint64_t ns, bool is_known);

/* Writes the table under its title, unless it has no rows, and frees it. */
void finish_section(const struct report *report, const char *title, struct table *table);
