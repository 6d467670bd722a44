/* Writes side logs for tests. */
#pragma once

#include "code/side_log.h"

#define BUILT_LOG_ID UINT64_C(0x1122334455667788)

struct log_builder {
    GByteArray *bytes;
    uint32_t last_id;
    struct warnings *warnings; /* of the logs opened from it */
};

/* Starts a log with its header and engine record. */
struct log_builder *log_builder_new(uint64_t time);
void log_builder_free(struct log_builder *builder);

/* Valid until the next record is added. */
struct side_log_header *log_builder_header(struct log_builder *builder);

/* Adds a record without fields, such as a marker. */
void log_builder_bare(struct log_builder *builder, uint32_t type, uint64_t time);
void log_builder_move(struct log_builder *builder, struct side_move move, uint64_t time);

/* These give the new id. Bytecode is zeros, and belongs to the script with the id `script`. */
uint32_t log_builder_script(struct log_builder *builder, uint64_t time, const char *name);
uint32_t log_builder_bytecode(struct log_builder *builder, uint64_t time, uint64_t address,
                              uint32_t script, const char *name);
uint32_t log_builder_code(struct log_builder *builder, uint64_t time, uint64_t address,
                          uint64_t size, const char *name);

#define BUILT_BYTECODE_SIZE 16

/* Opens the first `size` bytes as a log, through a file that is gone when this returns. */
struct side_log *log_builder_open(struct log_builder *builder, size_t size, GError **error);

typedef struct log_builder log_builder;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(log_builder, log_builder_free)
