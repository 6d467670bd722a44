/* What a recording says of itself, in feature sections or, in pipe mode, in records. */
#pragma once

#include "perfdata/sources.h"

struct metadata {
    struct sources sources;
    struct recording_info info;
    GHashTable *build_ids;   /* from a path to its struct build_id */
    GByteArray *own_symbols; /* NULL unless the file has that feature */
    bool is_sealed; /* the sources and the info have been handed out, and no longer change */
};

void metadata_init(struct metadata *metadata);
void metadata_clear(struct metadata *metadata);

/* Whether metadata_add_feature() has a use for this feature. */
bool metadata_wants_feature(uint64_t feature);

/* These ignore what they have no use for. False means that the content is corrupt. */
bool metadata_add_feature(struct metadata *metadata, uint64_t feature, struct bytes content);
bool metadata_add_record(struct metadata *metadata, const struct record *record);

/* Gives a mapping that has no build id the one in the table, if there is one. */
void metadata_complete_mapping(const struct metadata *metadata, struct mapping_event *mapping);
